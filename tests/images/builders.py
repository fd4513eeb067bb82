"""Builds pictures and image files for tests and benchmarks. Each `write_*` returns its path."""

import io
import struct

import nibabel
import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from pydicom import Dataset, FileMetaDataset, dcmread, uid
from pydicom.encaps import encapsulate

from radvqa.images import read_image

AXIAL = [1, 0, 0, 0, 1, 0]
CORONAL = [1, 0, 0, 0, 0, -1]
SAGITTAL = [0, 1, 0, 0, 0, -1]

PATIENT_NAME = "Zzsecret^Name"
PATIENT_ID = "ZZSECRET-0042"


def phantom(rows=96, columns=128, seed=0):
    """A smooth uint8 picture that spans 0 to 255 and has no symmetry. Its top left is the bright corner."""
    random = np.random.default_rng(seed)
    picture = Image.new("L", (columns, rows))
    draw = ImageDraw.Draw(picture)
    draw.ellipse((columns * 0.1, rows * 0.1, columns * 0.9, rows * 0.9), fill=90)
    for x, y, shade in random.uniform((0.2, 0.2, 40), (0.7, 0.7, 220), (8, 3)):
        draw.ellipse((columns * x, rows * y, columns * (x + 0.12), rows * (y + 0.12)), fill=int(shade))
    draw.rectangle((0, 0, columns * 0.2, rows * 0.15), fill=255)
    return np.array(picture.filter(ImageFilter.GaussianBlur(1)))


def encoded(pixels, format, **options):
    """An array or PIL image as the bytes of a JPEG, PNG, TIFF or the like."""
    buffer = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(buffer, format, **options)
    return buffer.getvalue()


def shown(source, **options):
    return np.asarray(read_image(source, **options).picture).astype(int)


def item(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def write_dicom(path, pixels=None, *, syntax=uid.ExplicitVRLittleEndian, photometric=None, **tags):
    """`pixels` has the shape ([frames,] rows, columns[, 3]). Tags go by keyword; None leaves one out."""
    pixels = phantom() if pixels is None else pixels
    photometric = photometric or ("RGB" if pixels.ndim > 2 and pixels.shape[-1] == 3 else "MONOCHROME2")
    tags = {
        "SOPClassUID": uid.CTImageStorage if tags.get("Modality") == "CT" else uid.MRImageStorage,
        "SOPInstanceUID": uid.generate_uid(entropy_srcs=[path.name]),
        "SeriesInstanceUID": "1.2.3.4",
        "PatientName": PATIENT_NAME,
        "PatientID": PATIENT_ID,
        "Modality": "OT",
        **tags,
    }
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.set_pixel_data(pixels, photometric, 8 * pixels.itemsize, generate_instance_uid=False)
    dataset.update({keyword: value for keyword, value in tags.items() if value is not None})
    frames = pixels if dataset.get("NumberOfFrames", 1) > 1 else [pixels]
    if syntax in (uid.JPEGBaseline8Bit, uid.JPEGLosslessSV1):
        encode = lossless_jpeg if syntax == uid.JPEGLosslessSV1 else lambda x: encoded(x, "JPEG", quality=95)
        dataset.PixelData = encapsulate([encode(frame) for frame in frames])
        if dataset.SamplesPerPixel == 3:
            dataset.PhotometricInterpretation = "YBR_FULL_422"
    elif syntax.is_compressed:
        dataset.compress(syntax, generate_instance_uid=False)
    elif not syntax.is_little_endian:
        dataset.PixelData = pixels.byteswap().tobytes()
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as(path, enforce_file_format=True)
    return path


def write_compressed(path, frame, syntax, pixels, **tags):
    """One compressed frame under the tags that would describe `pixels`, which it need not match."""
    dataset = dcmread(write_dicom(path, pixels, **tags))
    dataset.PixelData, dataset.file_meta.TransferSyntaxUID = encapsulate([frame]), syntax
    dataset.save_as(path)
    return path


def write_nifti(path, volume, affine=None, **fields):
    """`volume` is indexed (i, j, k[, time]). With no affine, the orientation is left unset."""
    image = nibabel.Nifti1Image(volume, affine, dtype=volume.dtype)
    for name, value in fields.items():
        image.header[name] = value
    nibabel.save(image, path)
    return path


def write_picture_as_nifti(path, picture):
    """One axial slice that reads back as `picture`."""
    return write_nifti(path, picture[::-1, ::-1].T[..., None], np.diag([0.8, 0.8, 3, 1]))


def lossless_jpeg(frame):
    """A greyscale frame as a first-order lossless JPEG, with a five-bit code for each size of difference."""
    precision, values = 8 * frame.itemsize, frame.astype(np.int64)
    predicted = np.roll(values, 1, axis=1)
    predicted[:, 0] = [2 ** (precision - 1), *values[:-1, 0]]
    codes = []
    for difference in ((values - predicted + 2**15) % 2**16 - 2**15).ravel().tolist():
        size = abs(difference).bit_length()
        extra = f"{(difference - (difference < 0)) % 2**size:0{size}b}" if 0 < size < 16 else ""
        codes.append(f"{size:05b}{extra}")
    bits = "".join(codes)
    bits += "1" * (-len(bits) % 8)
    return b"".join(
        (
            struct.pack(">HHHBHHBBBB", 0xFFD8, 0xFFC3, 11, precision, *frame.shape, 1, 1, 0x11, 0),
            struct.pack(">HHB", 0xFFC4, 36, 0) + bytes([0] * 4 + [17] + [0] * 11) + bytes(range(17)),
            struct.pack(">HHBBBBBB", 0xFFDA, 8, 1, 1, 0, 1, 0, 0),
            int(bits, 2).to_bytes(len(bits) // 8).replace(b"\xff", b"\xff\x00"),
            b"\xff\xd9",
        )
    )
