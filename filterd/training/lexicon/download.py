"""Fetching a dictionary from its publisher."""

from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from filterd.errors import FilterdError
from filterd.progress import Progress
from filterd.training.lexicon.bundle import MAX_FILE_BYTES

PUBLISHED_AT = {
    "hownet": "https://thunlp.oss-cn-qingdao.aliyuncs.com/OpenHowNet/resources.zip",
    "wordnet": "https://wordnetcode.princeton.edu/3.0/WordNet-3.0.tar.gz",
}
TIMEOUT_SECONDS = 30


def download(address: str, target: Path, progress: Progress) -> None:
    try:
        with urlopen(address, timeout=TIMEOUT_SECONDS) as response, target.open("wb") as file:
            total = response.length
            while block := response.read(1 << 16):
                file.write(block)
                progress("Downloading", file.tell(), total)
                if max(file.tell(), total or 0) > MAX_FILE_BYTES:
                    raise OSError(f"it is over {MAX_FILE_BYTES >> 30} GiB")
            if file.tell() < (total or 0):
                raise OSError("the connection closed early")
    except (OSError, HTTPException) as error:
        raise FilterdError(
            f"cannot download {address}: {error}. Fetch it another way, and give its path to --from"
        ) from error
