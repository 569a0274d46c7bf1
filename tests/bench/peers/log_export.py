"""An hour of log into a CSV file, beside the sqlite3 shell on a table with a row for each tick."""

from bench import BIN, Daemon
from figures import Row, median_s, run

TICKS = 3_600_000
COMPARED_STRIDE = 13  # Prime, so the rows compared fall on every place in a chunk.


def export_s(path, *command):
    with open(path, "wb") as file:
        return median_s(lambda: run(*command, stdout=file), repeats=1)


def make_table(database, csv_path):
    """A table of plain numbers with no index, which is SQLite's smallest and quickest to scan."""
    with open(csv_path) as file:
        columns = ", ".join(f"{name} REAL" for name in file.readline().strip().split(","))
    run(
        "sqlite3",
        database,
        f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; CREATE TABLE log ({columns})",
        f".import --csv --skip 1 '{csv_path}' log",
    )


def require_same_numbers(our_path, their_path):
    """The two print a number differently, and parsing them all would take minutes."""
    with open(our_path, "rb") as ours, open(their_path, "rb") as theirs:
        if ours.readline().strip() != theirs.readline().strip():
            raise RuntimeError("the exports have different columns")
        count = 0
        for count, (our, their) in enumerate(zip(ours, theirs, strict=True), 1):
            if count % COMPARED_STRIDE == 0 and numbers(our) != numbers(their):
                raise RuntimeError(f"the exports differ in row {count}")
        if count != TICKS:
            raise RuntimeError(f"the exports have {count} rows, not {TICKS}")


def numbers(line):
    return [*map(float, line.split(b","))]


def rows(scratch):
    state, table = scratch / "state", scratch / "table.sqlite"
    our_csv, their_csv = scratch / "motorctl.csv", scratch / "sqlite3.csv"
    run(BIN / "store_bench", state, 1)
    daemon = Daemon(state)
    try:
        ours_s = export_s(our_csv, BIN / "motorctl", "--port", daemon.port, "log")
    finally:
        daemon.end()
    make_table(table, our_csv)
    theirs_s = export_s(their_csv, "sqlite3", "-csv", "-header", table, "SELECT * FROM log")
    require_same_numbers(our_csv, their_csv)

    what = "An hour of log, all columns, over TCP into a CSV file"
    yield Row(what, ours_s, "s", ("≥", 2), "`sqlite3 -csv`", theirs_s, speedup=True)
    ours_mib = sum(file.stat().st_size for file in state.glob("log.sqlite*")) / 2**20
    theirs_mib = table.stat().st_size / 2**20
    yield Row("That hour on disk", ours_mib, "MiB", ("≤", 1 / 3), "The SQLite table", theirs_mib)
