"""A corpus's dataset card, from its summary. The words are in card.md.jinja."""

from pathlib import Path

from huggingface_hub import DatasetCard, DatasetCardData

from hf_bantu.corpus.formats.dataset import HUB_SPLITS, table_name
from hf_bantu.corpus.formats.summary import Summary
from hf_bantu.languages import Direction, language_name
from hf_bantu.publishing.card import as_text
from hf_bantu.publishing.dataset.terms import as_run
from hf_bantu.publishing.licences import OTHER_LICENCE_NAME, data_terms, default_licence, saw_phrasebook

TEMPLATE = Path(__file__).with_name("card.md.jinja")
# The example opens the folder that it is run in, until a push gives the dataset a name.
THIS_FOLDER = 'name = "."  # the corpus\'s folder'
_SIZE_CLASSES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


def make_card(summary: Summary) -> DatasetCard:
    run = as_run(summary.sources)
    languages = list(dict.fromkeys(code for pair in summary.sizes for code in Direction.parse(pair)))
    licence = default_licence(run) if summary.sources else "unknown"
    digits = len(str(sum(summary.source_sizes.values())))
    metadata = DatasetCardData(
        language=languages,
        license=licence,
        license_name=OTHER_LICENCE_NAME if licence == "other" else None,
        task_categories=["translation"],
        size_categories=[_SIZE_CLASSES[min(max(digits - 3, 0), len(_SIZE_CLASSES) - 1)]],
        tags=["hf-bantu"],
        configs=[
            {
                "config_name": pair,
                **({} if place else {"default": True}),
                # `datasets` refuses a split with no rows.
                "data_files": [
                    {"split": name, "path": table_name(pair, split)}
                    for split, name in HUB_SPLITS.items()
                    if sizes[split]
                ],
            }
            for place, (pair, sizes) in enumerate(summary.sizes.items())
        ],
    )
    sources = [
        {**source.model_dump(), "pairs": summary.source_sizes[source.name]} for source in summary.sources
    ]
    return DatasetCard.from_template(
        metadata,
        template_str=TEMPLATE.read_text(encoding="utf-8"),
        # Text from users is escaped as a whole, so that the template cannot forget a field.
        **as_text({"sources": sources, "terms": data_terms(run), "removed": summary.removed}),
        sizes=summary.sizes,
        names={code: language_name(code) for code in languages},
        hub_splits=HUB_SPLITS,
        saw_phrasebook=saw_phrasebook(run),
        this_folder=THIS_FOLDER,
    )
