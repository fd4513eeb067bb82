"""What tells apart images that share a series and a place in the patient."""

import math
from contextlib import suppress

from pydicom.multival import MultiValue

from radvqa.images.dicom import facts
from radvqa.images.dicom.file import Attributes

# In Image Type: magnitude, phase, real and imaginary images, Dixon's four, and diffusion's maps.
_COMPONENTS = frozenset(
    "M MAGNITUDE P PHASE R REAL I IMAGINARY W WATER F FAT IP IN OP OPP OUT ADC EADC FA TRACEW".split()  # noqa: SIM905
)


# Group, creator and element. GE sometimes adds a thousand million to its value.
_PRIVATE_B_VALUES = (
    (0x0019, "SIEMENS MR HEADER", 0x0C),
    (0x0043, "GEMS_PARM_01", 0x39),
    (0x2001, "Philips Imaging DD 001", 0x03),
)


def contrast_key(frame: Attributes) -> tuple[object, ...]:
    """Differs between an MR series' echoes, inversion times and b-values, and the maps made from them."""
    if frame.word("Modality") != "MR":
        return ()
    echo = frame.number("EchoTime") or frame.number("EffectiveEchoTime") or 0
    inversion = frame.number("InversionTime") or frame.number("InversionTimes") or 0
    return (
        frame.number("EchoNumbers"),
        # Coarsely, since scanners adjust these a little from slice to slice.
        round(echo, 1 if echo < 10 else 0),
        round(inversion / 50),
        round(_b_value(frame) / 50),
        frame.word("ComplexImageComponent"),
        *sorted(_COMPONENTS.intersection(facts.image_type(frame).split())),
    )


def _b_value(frame: Attributes) -> float:
    if (stated := frame.number("DiffusionBValue")) is not None:
        return stated
    for place in _PRIVATE_B_VALUES:
        value = frame.private(*place)
        with suppress(TypeError, ValueError, IndexError):
            if math.isfinite(number := float(value[0] if isinstance(value, MultiValue) else value)):
                return number % 10**9
    return 0
