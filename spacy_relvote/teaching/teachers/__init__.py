"""The teachers that answer questions, and telling from a name which kind it is."""

import zlib
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from spacy.util import is_package

from ...errors import RelvoteError
from ..questions import Teacher
from .terminal import Terminal
lazy from .endpoint import Endpoint
lazy from .entailment import Entailment

USER = "me"


@dataclass(frozen=True)
class Choice:
    """`model` and `n_requests` are for an endpoint."""

    name: str
    model: str | None = None
    n_requests: int = 1
    gpu_id: int = -1

    def __post_init__(self) -> None:
        if not self.is_endpoint:
            if self.model is not None or self.n_requests > 1:
                raise RelvoteError(
                    "--teacher-model and --n-requests are for an endpoint. Give its URL as "
                    "--teacher, such as http://localhost:8080/v1."
                )
            return
        try:
            url = urlsplit(self.name)
            is_plain = url.hostname and url.port != 0 and "@" not in url.netloc and not url.query
        except ValueError:
            is_plain = False
        if not is_plain or not self.name.isprintable():
            raise RelvoteError(
                "--teacher must be a plain URL, such as http://localhost:8080/v1, with no "
                "password or query. Put the key in OPENAI_API_KEY."
            )

    @property
    def is_endpoint(self) -> bool:
        return self.name.lower().startswith(("http://", "https://"))

    @property
    def is_pipeline(self) -> bool:
        if self.is_endpoint or self.name == USER:
            return False
        is_folder = (Path(self.name) / "config.cfg").is_file()
        return is_folder or self.name == "starter" or (bool(self.name) and is_package(self.name))

    def identify(self) -> str:
        """The same for the same teacher, wherever its server or folder now is."""
        if self.is_endpoint:
            return self.model or self.name.rstrip("/")
        folder = Path(self.name)
        if self.name == USER or not folder.is_dir():
            return self.name
        # A pipeline's meta has its scores, and so changes when it is trained again.
        files = (folder / name for name in ("meta.json", "config.json"))
        checksum = zlib.crc32(b"".join(path.read_bytes() for path in files if path.is_file()))
        return f"{folder.resolve().name} ({checksum:08x})"

    def load(self) -> Teacher:
        if self.name == USER:
            return Terminal()
        package = "openai" if self.is_endpoint else "transformers"
        if find_spec(package) is None:
            raise RelvoteError(f"The teacher '{self.name}' needs: pip install {package}.")
        if self.is_endpoint:
            # A server with one model ignores the name.
            return Endpoint(self.name, self.model or "default", n_requests=self.n_requests)
        return Entailment(self.name, self.gpu_id)
