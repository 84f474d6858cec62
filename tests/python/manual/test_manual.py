"""The manual shows what the commands print, and leaves nothing out."""

import inspect
import re

import pytest

import misheard
from docs import write_marts, write_outputs
from misheard.api.charts import Charts
from misheard.project import PROJECT
from misheard.report.charts import Chart

PUBLIC = {
    f"{owner.__name__}.{name}": function
    for owner in (misheard.Warehouse, Charts, Chart)
    for name, function in inspect.getmembers(owner, inspect.isfunction)
    if not name.startswith("_")
} | {"run": misheard.run, "Warehouse": misheard.Warehouse}


@pytest.mark.parametrize("path", write_outputs.PAGES, ids=lambda path: path.name)
def test_the_output_shown_is_the_commands(path, demo_db):
    shown, printed = (
        re.sub(r"Unicode [\d.]+", "Unicode", text)  # its version follows Python's
        for text in (path.read_text("utf-8"), write_outputs.page(path, demo_db))
    )
    assert len(write_outputs.BLOCK.findall(shown)) == shown.count("```console") > 0
    assert shown == printed, "run: python docs/write_outputs.py"


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_function_documents_its_arguments(name):
    arguments = set(inspect.signature(PUBLIC[name]).parameters) - {"self"}
    if name.startswith("Charts."):
        arguments.discard("marts")  # the method supplies it
    assert arguments <= set(re.findall(r"`(\w+)", inspect.getdoc(PUBLIC[name]) or ""))


def test_no_mart_is_left_out_of_the_reference():
    marts = {file.stem for file in (PROJECT / "models/marts").rglob("*") if file.suffix in (".sql", ".py")}
    assert set(re.findall(r"^### (\w+)", write_marts.page(), re.MULTILINE)) == marts


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/(\w+\.md)", (PROJECT / "README.md").read_text("utf-8")))
    assert linked == {page.name for page in (PROJECT / "docs").glob("*.md")}


def test_each_folder_of_real_data_has_its_credit(real_data):
    page = (PROJECT / "docs/architecture.md").read_text("utf-8")
    folders = {folder.name for folder in real_data.iterdir() if folder.is_dir() and folder.name[0] != "."}
    assert folders <= set(re.findall(r"`(\w+)/`", page.partition("\n## Tests\n")[2]))
