import { NO_SERIES } from "../plot/series.js";

/** @import {Rows} from "./api.js" */

const KEPT_S = 120;
const MOST_KEPT_ROWS = 200_000;

// The latest ticks of every column, in memory of a fixed size.
export class History {
  length = 0;

  /**
   * @param {string[]} names As telemetry sends them; the first is the time.
   * @param {number} rateHz
   */
  constructor(names = ["uptime_s"], rateHz = 1) {
    this.names = names;
    this.rateHz = rateHz;
    this.keptRows = Math.min(Math.ceil(KEPT_S * rateHz), MOST_KEPT_ROWS);
    this.columns = names.map(() => new Float64Array(Math.ceil(1.25 * this.keptRows)));
  }

  earliestS() {
    return this.length > 0 ? this.columns[0][0] : 0;
  }

  latestS() {
    return this.length > 0 ? this.columns[0][this.length - 1] : 0;
  }

  /** @param {Rows} rows */
  append(rows) {
    for (const row of rows) {
      const periods = (Number(row[0]) - this.latestS()) * this.rateHz;
      // Time goes back when the daemon has restarted. Ticks that never came break the line.
      if (periods <= 0) this.length = 0;
      if (periods > 1.5 && this.length > 0) this.#push([this.latestS() + 1 / this.rateHz]);
      this.#push(row);
    }
  }

  /** @param {string} name */
  series(name) {
    const values = this.columns[this.names.indexOf(name)];
    if (!values) return NO_SERIES;
    return { x: this.columns[0].subarray(0, this.length), y: values.subarray(0, this.length) };
  }

  copy() {
    const copy = new History(this.names, this.rateHz);
    copy.length = this.length;
    copy.columns.forEach((column, i) => column.set(this.columns[i].subarray(0, this.length)));
    return copy;
  }

  /** @param {(number | null)[]} row */
  #push(row) {
    if (this.length === this.columns[0].length) {
      for (const column of this.columns) column.copyWithin(0, this.length - this.keptRows);
      this.length = this.keptRows;
    }
    for (let i = 0; i < this.columns.length; ++i) this.columns[i][this.length] = row[i] ?? NaN;
    ++this.length;
  }
}
