"""Packs dashboard.yml for one warehouse, as a ZIP file that Superset imports.

python examples/superset/bundle.py misheard.duckdb dashboard.zip
"""

import argparse
import sys
from pathlib import Path
from string import Template
from typing import Any
from uuid import NAMESPACE_URL, uuid5
from zipfile import ZipFile

import yaml

from misheard import InputError
from misheard.queries.marts import Marts

Config = dict[str, Any]

# With external access, anyone who may run SQL in Superset could read the server's files.
CONNECTION = {"read_only": True, "config": {"enable_external_access": False}}


class Bundle:
    def __init__(self, marts: Marts) -> None:
        self.marts, self.db = marts, marts.db.absolute()
        are_rates = all(metric.is_rate for metric in marts.metrics)
        formats = {"rate": "'.1%'", "change": "'+.2~%'"} if are_rates else {"rate": "~g", "change": "+~g"}
        text = Path(__file__).with_name("dashboard.yml").read_text(encoding="utf-8")
        self.design = yaml.safe_load(Template(text).substitute(formats))
        self.charts = [chart for row in self.design["rows"] for chart in row]

    def files(self) -> dict[str, Config]:
        marts = sorted({each["dataset"] for each in (*self.charts, *self.design["filters"])})
        return {
            "metadata": {"type": "Dashboard"},
            "databases/warehouse": self.database(),
            **{f"datasets/warehouse/{mart}": self.dataset(mart) for mart in marts},
            **{f"charts/{number}": self.chart(chart) for number, chart in enumerate(self.charts)},
            "dashboards/dashboard": self.dashboard(),
        }

    def uuid(self, *names: str) -> str:
        """The same for the same file, so that a second import updates and another study's does not."""
        return str(uuid5(NAMESPACE_URL, "/".join([self.db.as_uri(), *names])))

    def database(self) -> Config:
        return {
            "uuid": self.uuid(),
            "database_name": f"Misheard {self.db}",
            "sqlalchemy_uri": f"duckdb:///{self.db}",
            "expose_in_sqllab": True,
            "allow_csv_upload": False,
            "extra": {"engine_params": {"connect_args": CONNECTION}},
        }

    def dataset(self, mart: str) -> Config:
        columns = self.marts.rows(
            """
            select column_name, data_type as type, comment as description from duckdb_columns()
            where schema_name = 'main' and table_name = ? order by column_index
            """,
            mart,
        )
        calculated = self.design["calculated_columns"].get(mart, {})
        columns += [{"column_name": name, **column} for name, column in calculated.items()]
        return {
            "uuid": self.uuid("dataset", mart),
            "database_uuid": self.uuid(),
            "schema": "main",
            "table_name": mart,
            "cache_timeout": -1,  # a rebuild shows at once
            "columns": [column | {"groupby": True, "filterable": True} for column in columns],
            "metrics": [],
        }

    def chart(self, chart: Config) -> Config:
        return {
            "uuid": self.uuid("chart", chart["name"]),
            "dataset_uuid": self.uuid("dataset", chart["dataset"]),
            "slice_name": chart["name"],
            "viz_type": chart["params"]["viz_type"],
            "params": chart["params"],
        }

    def dashboard(self) -> Config:
        return {
            "uuid": self.uuid("dashboard"),
            "dashboard_title": f"{self.design['title']}: {self.db.stem}",
            "published": True,
            "position": self.layout(),
            "metadata": {
                "label_colors": self.design["colours"],
                "cross_filters_enabled": False,
                "native_filter_configuration": [self.filter(each) for each in self.design["filters"]],
            },
        }

    def layout(self) -> Config:
        rows = [f"ROW-{number}" for number in range(len(self.design["rows"]))]
        nodes = [
            {"id": "ROOT_ID", "type": "ROOT", "children": ["GRID_ID"]},
            {"id": "GRID_ID", "type": "GRID", "children": rows, "parents": ["ROOT_ID"]},
        ]
        for row, charts in zip(rows, self.design["rows"], strict=True):
            cells = [self.cell(chart, ["ROOT_ID", "GRID_ID", row]) for chart in charts]
            meta, children = {"background": "BACKGROUND_TRANSPARENT"}, [cell["id"] for cell in cells]
            parents = ["ROOT_ID", "GRID_ID"]
            nodes += [
                {"id": row, "type": "ROW", "children": children, "parents": parents, "meta": meta},
                *cells,
            ]
        return {"DASHBOARD_VERSION_KEY": "v2"} | {str(node["id"]): node for node in nodes}

    def cell(self, chart: Config, parents: list[str]) -> Config:
        number = self.charts.index(chart) + 1
        meta = {"chartId": number, "uuid": self.uuid("chart", chart["name"]), "sliceName": chart["name"]}
        meta |= {"width": chart.get("width", 4), "height": chart.get("height", 54)}
        return {"id": f"CHART-{number}", "type": "CHART", "children": [], "parents": parents, "meta": meta}

    def filter(self, design: Config) -> Config:
        models, column = self.marts.models, design["column"]
        defaults = {
            "first metric": self.marts.metric().name,
            "first model": models[0],
            "last model": models[-1],
        }
        chosen = [defaults[design["default"]]]
        excluded = [n for n, chart in enumerate(self.charts, 1) if chart["name"] in design.get("except", [])]
        return {
            "id": f"NATIVE_FILTER-{column}",
            "type": "NATIVE_FILTER",
            "filterType": "filter_select",
            "name": design["name"],
            "targets": [{"column": {"name": column}, "datasetUuid": self.uuid("dataset", design["dataset"])}],
            # One value always, for a chart over two models or metrics would mix them.
            "controlValues": {"multiSelect": False, "enableEmptyFilter": True},
            "defaultDataMask": {
                "extraFormData": {"filters": [{"col": column, "op": "IN", "val": chosen}]},
                "filterState": {"value": chosen},
            },
            "scope": {"rootPath": ["ROOT_ID"], "excluded": excluded},
            "cascadeParentIds": [],
        }


def write_bundle(db: Path, out: Path) -> None:
    with Marts(db) as marts:
        files = Bundle(marts).files()
    with ZipFile(out, "w") as archive:
        for name, config in files.items():
            archive.writestr(f"misheard/{name}.yaml", yaml.safe_dump(config | {"version": "1.0.0"}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path, help="the warehouse, at the path where Superset will find it")
    parser.add_argument("out", type=Path, help="the .zip file to write")
    arguments = parser.parse_args()
    if arguments.out.suffix != ".zip":
        parser.error(f"{arguments.out} must end in .zip")
    try:
        write_bundle(arguments.db, arguments.out)
    except InputError as error:
        sys.exit(str(error))
