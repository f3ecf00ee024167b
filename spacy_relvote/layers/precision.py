"""Which number format a device computes fastest in."""

from functools import cache

import torch


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Without the instructions, bfloat16 is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
