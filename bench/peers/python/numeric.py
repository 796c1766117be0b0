"""pcodec and Vortex on a column of numbers: default settings, one thread, in memory.

Arguments: the codec, `compress` or `decompress`, the typed array class, and a file of its bytes.
"""

import numpy as np
import pyarrow as pa
import vortex
from pcodec import ChunkConfig, standalone
from protocol import Task, serve_requests

DTYPES = {
    "Int32Array": np.int32,
    "Uint32Array": np.uint32,
    "BigInt64Array": np.int64,
    "Float32Array": np.float32,
    "Float64Array": np.float64,
}


def create_pcodec_tasks(values: np.ndarray):
    config = ChunkConfig()
    compressed = standalone.simple_compress(values, config)
    return (
        len(compressed),
        lambda: standalone.simple_compress(values, config),
        lambda: standalone.simple_decompress(compressed),
    )


def create_vortex_tasks(values: np.ndarray):
    """Vortex's best case: the input is a Vortex array and nothing is serialized, so the size counts buffers only."""
    array = vortex.array(pa.array(values))
    compressed = vortex.compress(array)
    return compressed.nbytes, lambda: vortex.compress(array), compressed.to_arrow_array


CODECS = {"pcodec": create_pcodec_tasks, "vortex": create_vortex_tasks}


def prepare_task(codec: str, direction: str, array_type: str, path: str) -> Task:
    values = np.fromfile(path, DTYPES[array_type])
    byte_length, compress, decompress = CODECS[codec](values)
    if np.asarray(decompress()).tobytes() != values.tobytes():
        raise ValueError(f"{codec} decoded values that differ from the input")
    return byte_length, {"compress": compress, "decompress": decompress}[direction]


vortex.set_worker_threads(1)
pa.set_cpu_count(1)
serve_requests(prepare_task)
