import segno


def qr_code(link: str, scale: int = 6) -> str:
    """A PNG in a data address; empty if the link does not fit in a QR code."""
    try:
        return segno.make_qr(link, error="l").png_data_uri(scale=scale)
    except segno.DataOverflowError:
        return ""
