"""Whether a DICOM header suggests that the pixels show who the patient is."""

from pydicom import uid

from radvqa.images.dicom import facts
from radvqa.images.dicom.file import DicomFile

_ULTRASOUND_CLASSES = (uid.UltrasoundImageStorage, uid.UltrasoundMultiFrameImageStorage)


def may_identify(file: DicomFile) -> bool:
    """Holds for all of a file's frames, and decodes none."""
    header = file.attributes
    burned_in = header.word("BurnedInAnnotation")
    # Anonymisers write NO into every file, and a dose page still shows its name.
    if burned_in == "YES" or header.word("RecognizableVisualFeatures") == "YES" or facts.is_page(header):
        return True
    return burned_in != "NO" and (
        facts.is_ultrasound(header)
        or file.sop_class in _ULTRASOUND_CLASSES
        or f"{file.sop_class}.".startswith(f"{uid.SecondaryCaptureImageStorage}.")
        or bool(header.word("ConversionType"))
    )
