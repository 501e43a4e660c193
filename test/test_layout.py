from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_folder_holds_more_than_twelve_modules():
    modules = Counter(path.parent for path in ROOT.glob("auv_*/auv_*/**/*.py") if path.name != "__init__.py")
    assert len(modules) > 20 and [folder for folder, count in modules.items() if count > 12] == []
