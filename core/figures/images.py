"""Images as data addresses, which can be put straight into a page or a chart."""

import base64
import io

from PIL import Image


def data_address(image: Image.Image) -> str:
    """The image as a PNG in an address, which needs no request of its own."""
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
