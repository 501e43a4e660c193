"""Formats that people may well bring, and that we do not read. Naming one is clearer than failing to parse it."""

import re
from pathlib import Path

from auv_core.errors import InputError

_AS_CSV = "save the sheet as CSV"
_AS_TABLE = "export its points as CSV, with latitude, longitude and depth"
_AS_VEHICLE = "copy its figures into a vehicle file"

# Each format's name and what to do about it, by its suffix.
_BY_SUFFIX = {
    ".xlsx": ("an Excel workbook", _AS_CSV),
    ".xls": ("an Excel workbook", _AS_CSV),
    ".ods": ("an OpenDocument spreadsheet", _AS_CSV),
    ".numbers": ("a Numbers spreadsheet", _AS_CSV),
    ".mat": ("a MATLAB file", "save the matrix as CSV"),
    ".npy": ("a NumPy array", "save the matrix as CSV"),
    ".kml": ("a KML file", _AS_TABLE),
    ".kmz": ("a KMZ file", _AS_TABLE),
    ".gpx": ("a GPX file", _AS_TABLE),
    ".geojson": ("a GeoJSON file", _AS_TABLE),
    ".shp": ("a shapefile", _AS_TABLE),
    ".bhv": ("a MOOS-IvP behaviour file", "copy its points into a CSV file, with x, y and depth"),
    ".nmisz": ("a Neptus mission", _AS_TABLE),
    ".urdf": ("a URDF model", _AS_VEHICLE),
    ".xacro": ("a Xacro model", _AS_VEHICLE),
    ".sdf": ("an SDFormat model", _AS_VEHICLE),
}
# And by how it begins, whatever it is called.
_BY_BEGINNING = {
    rb"PK\x03\x04": ("a ZIP archive, such as a workbook", f"unpack it, or {_AS_CSV}"),
    rb"\{\\rtf": ("rich text (RTF)", "save it as plain text"),
    rb"(\xef\xbb\xbf)?\s*<(\?xml|!DOCTYPE|html|kml|gpx)": ("XML or HTML", "export its data as CSV"),
    rb'\s*\{\s*"type"\s*:\s*"Feature': _BY_SUFFIX[".geojson"],
}


def refuse_foreign_format(path: Path, data: bytes) -> None:
    by_beginning = (known for pattern, known in _BY_BEGINNING.items() if re.match(pattern, data))
    if known := _BY_SUFFIX.get(path.suffix.lower()) or next(by_beginning, None):
        name, advice = known
        raise InputError(f"is {name}, which we do not read; {advice}")
