"""`hf-bantu serve`."""

import argparse
import os

from hf_bantu.cli.translate import add_model_options, open_model
from hf_bantu.errors import SettingsError
from hf_bantu.system.extras import require


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "serve a page to type in, a JSON route, and LibreTranslate's API"
    serve = subparsers.add_parser("serve", help=summary, description=summary)
    add_model_options(serve)
    serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine alone")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    serve.add_argument(
        "--key",
        help="what clients must send; default: $HF_BANTU_KEY, or a new one if other machines can connect",
    )
    serve.add_argument(
        "--public", action="store_true", help="let anyone who can connect translate, with no key"
    )
    serve.set_defaults(run=_serve)


def _serve(arguments: argparse.Namespace) -> None:
    require("serve")
    from hf_bantu.serving.access import Access
    from hf_bantu.serving.server import listen

    if not 0 <= arguments.port < 2**16:
        raise SettingsError(f"--port must be from 0 to 65535, not {arguments.port}.")
    host, key = arguments.host, arguments.key
    if key is None:
        key = os.environ.get("HF_BANTU_KEY") or None
    access = Access.choose(host, key, public=arguments.public)
    server = listen(open_model(arguments), host, arguments.port, access)
    address = f"[{host}]" if ":" in host else host
    print(f"Serving on http://{address}:{server.effective_port}/ until Ctrl+C.", flush=True)
    if access.key != key:
        print(
            f"Clients need the key {access.key} (--key sets a lasting one; --public asks for none).",
            flush=True,
        )
    server.run()
