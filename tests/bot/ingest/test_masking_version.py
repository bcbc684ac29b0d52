import shutil
from pathlib import Path

import models.secrets
from bot.ingest.masking import masking_version


def test_a_change_to_any_file_of_rules_gives_a_new_version(tmp_path, monkeypatch):
    rules = shutil.copytree(Path(models.secrets.__file__).parent, tmp_path / "secrets")
    monkeypatch.setattr(models.secrets, "__file__", str(rules / "__init__.py"))
    files = list(rules.glob("*.py"))
    versions = {masking_version()}
    for file in files:
        file.write_bytes(file.read_bytes() + b"# another rule\n")
        versions.add(masking_version())
    assert len(versions) == len(files) + 1 > 2
