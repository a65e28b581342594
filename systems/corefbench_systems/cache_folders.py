"""The folders of the cache that the systems share. Naming one here imports no heavy library."""

from corefbench import CacheFolder

_HASHED = r".+-[0-9a-f]{16}(\.lock|\.partial)?"

SPACY = CacheFolder(
    "spacy", "downloaded spaCy pipelines", r"en_core_web_.+\.partial", marks=r"en_core_web_.+\.lock"
)
PARSES = CacheFolder("parses", "parsed sentences", r"parses\.sqlite(-journal|-wal|-shm)?")
WEIGHTS = CacheFolder("weights", "downloaded or trained weights", _HASHED)
NUMBA = CacheFolder("numba", "compiled code", _HASHED)
