"""The languages known by more than their ISO entry: their own names, and their Guthrie group."""

from typing import NamedTuple


class Language(NamedTuple):
    code: str
    name: str
    group: str | None  # such as "S40"; its letters are the zone
    aliases: tuple[str, ...]


# Group, code, name, other names. Zone J follows the Tervuren revision (JD, JE).
_TABLE = """
-    en  English, eng
-    af  Afrikaans, afr
-    fr  French, fra, fre
-    pt  Portuguese, por
-    de  German, deu, ger
-    nl  Dutch, nld
-    es  Spanish, spa
-    ar  Arabic, ara
S40  zu  isiZulu, zul, Zulu
S40  xh  isiXhosa, xho, Xhosa
S40  ss  siSwati, ssw, Swati, Swazi
S40  nr  isiNdebele (South Africa), nbl, South Ndebele, Southern Ndebele
S40  nd  isiNdebele (Zimbabwe), nde, North Ndebele, Northern Ndebele
S30  st  Sesotho, sot, Southern Sotho, South Sotho
S30  nso Sepedi, Pedi, Northern Sotho, North Sotho, Sesotho sa Leboa
S30  tn  Setswana, tsn, Tswana
S30  xkv Shekgalagari, Kgalagadi
S10  sn  chiShona, sna, Shona
S10  ndc chiNdau, Ndau
S10  kck Kalanga, Ikalanga
S10  mxc Manyika
S10  nmq Nambya
S20  ve  Tshivenda, ven, Venda, Tshivenḓa
S50  ts  Xitsonga, tso, Tsonga, Changana, Shangaan
S50  tsc Xitswa, Tswa
S50  rng Xironga, Ronga
S60  cce Chopi
S60  toh Gitonga
A20  dua Duala
A40  bas Basaa
A70  ewo Ewondo
A70  bum Bulu
A70  fan Fang
C30  ln  Lingala, lin
C60  lol Mongo, Lomongo
C70  tll Tetela
E50  ki  Gikuyu, kik, Kikuyu
E50  kam Kikamba, Kamba
E50  mer Kimeru, Meru
E50  ebu Kiembu, Embu
E70  nyf Giryama
E70  dig Digo
F20  suk Sukuma, Kisukuma
F20  nym Nyamwezi
G10  gog Gogo
G40  sw  Kiswahili, swa, swh, Swahili
G40  swc Congo Swahili
G40  zdj Shingazidja
G60  heh Hehe
G60  bez Bena
H10  kg  Kikongo, kon, Kongo
H20  kmb Kimbundu
JD40 koo Konzo
JD40 nnb Nande, Kinande
JD50 shr Shi, Mashi
JD60 rw  Kinyarwanda, kin, Ikinyarwanda
JD60 rn  Kirundi, run, Rundi, Ikirundi
JE10 lg  Luganda, lug, Ganda
JE10 nyn Runyankore, Nyankole, Runyankole
JE10 cgg Rukiga, Chiga
JE10 nyo Runyoro, Nyoro
JE10 ttj Rutooro, Tooro
JE10 xog Lusoga, Soga
JE20 hay Haya
JE30 luy Luhya, Luyia
JE30 bxk Lubukusu, Bukusu
JE30 myx Lumasaaba, Masaaba
JE40 guz Ekegusii, Gusii
K10  cjk Chokwe
K10  lue Luvale
K20  loz Silozi, Lozi
K30  kwn Rukwangali, Kwangali
L30  lua Tshiluba, Ciluba, Luba-Lulua, Luba-Kasai
L30  lu  Kiluba, lub, Luba-Katanga
L40  kqn Kaonde, Kiikaonde
L50  lun Lunda
M30  nyy Nyakyusa
M40  bem Icibemba, Bemba, Chibemba
M50  lam Lamba
M60  toi Tonga (Zambia)
N10  tog Tonga (Malawi)
N20  tum Chitumbuka, Tumbuka
N30  ny  Chichewa, nya, Chewa, Nyanja, Chinyanja
N40  seh Sena, Cisena
N40  nyu Nyungwe
N40  nse Nsenga
P20  yao Ciyao, Yao, Chiyao
P20  kde Makonde
P30  vmw Emakhuwa, Makhuwa, Makua
P30  ngl Lomwe, Elomwe
P30  chw Chuwabu
R10  umb Umbundu
R10  nyk Nyaneka
R20  kj  Oshikwanyama, kua, Kwanyama, Kuanyama
R20  ng  Oshindonga, ndo, Ndonga
R30  hz  Otjiherero, her, Herero
"""

# Names that several languages share.
AMBIGUOUS = {
    "ndebele": ("nr", "nd"),
    "isindebele": ("nr", "nd"),
    "sotho": ("st", "nso"),
    "tonga": ("toi", "tog", "toh"),
    "chitonga": ("toi", "tog"),
}


def _language(row: str) -> Language:
    group, code, names = row.split(maxsplit=2)
    name, *aliases = names.split(", ")
    return Language(code, name, None if group == "-" else group, tuple(aliases))


LANGUAGES = {language.code: language for language in map(_language, _TABLE.strip().splitlines())}
