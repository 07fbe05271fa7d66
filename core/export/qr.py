"""QR codes for links."""

import segno


def qr_code(link: str, scale: int = 6) -> str:
    """A link's QR code, as a PNG in a data address; empty if the link is too long for one."""
    try:
        return segno.make_qr(link, error="l").png_data_uri(scale=scale)
    except segno.DataOverflowError:
        return ""
