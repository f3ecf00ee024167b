from contextlib import contextmanager

import pytest
from thinc.api import get_current_ops, require_cpu, require_gpu, set_current_ops
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

needs_cuda = pytest.mark.skipif(not (has_cupy_gpu and has_torch_cuda_gpu), reason="needs CUDA")


@contextmanager
def on_device(name):
    ops = get_current_ops()
    {"cpu": require_cpu, "gpu": require_gpu}[name]()
    try:
        yield
    finally:
        set_current_ops(ops)
