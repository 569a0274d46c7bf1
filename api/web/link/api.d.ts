// The replies of the API, as far as the page reads them. docs/api.md describes them.

export type Params = Record<string, unknown>;
export type Value = number | boolean | string | null;

export interface Durations {
  median: number;
  p99: number;
  p999: number;
  max: number;
  bins?: [fromUs: number, toUs: number, count: number][];
}

export interface Autotune {
  number: number;
  progress: number;
  state: "steps" | "fitting" | "trial" | "done" | "failed";
  reason?: string;
  result?: { fit_percent: number; peak_sensitivity: number };
}

export interface Status {
  state: "idle" | "running" | "tuning" | "fault";
  controller: string;
  setpoint_rpm: number;
  speed_rpm: number;
  position_rev: number;
  target_rev: number | null;
  duty: number;
  duty_limited: boolean;
  current_a: number;
  heat: number;
  reserved_by: string | null;
  fault: { code: string; message: string } | null;
  profile: { number: number; elapsed_s: number; state: string } | null;
  autotune: Autotune | null;
  timing: {
    ticks: number;
    missed_ticks: number;
    rate_hz: number;
    late_us: Durations;
    compute_us: Durations;
    preempt_rt: boolean;
    realtime: boolean;
    memory_locked: boolean;
  };
  encoder: Record<"edges_a" | "edges_b" | "lost_edges" | "reordered_edges", number>;
  log: {
    bytes: number;
    max_bytes: number;
    dropped: number;
    failing: boolean;
    last_error: string | null;
  };
  uptime_s: number;
  simulated: boolean;
  version: string;
}

export interface Declaration {
  type: "number" | "integer" | "boolean" | "string";
  description: string;
  change: "restart" | "live" | "lower-only";
  minimum?: number;
  maximum?: number;
  enum?: string[];
}

export interface Column {
  name: string;
  description: string;
}

export interface Run {
  id: number;
  name: string;
  notes: string;
  controller: string;
  state: "live" | "ended" | "interrupted";
  kept: boolean;
  started_unix_s: number;
  rate_hz: number;
  duration_s: number;
  samples: number;
  dropped: number;
  removed: number;
  missed: number;
  rms_error_rpm: number | null;
  peak_speed_rpm: number | null;
  peak_duty: number | null;
  worst_late_us: number | null;
  columns?: string[];
  settings?: Record<string, Value> | null;
}

export interface BenchEvent {
  id: number;
  kind: string;
  code: string;
  message: string;
  who: string;
  run: number | null;
  time_unix_s: number;
}

export type Rows = (number | null)[][];

export interface LogPage {
  columns: string[];
  gaps: { from_s: number; to_s: number; samples: number }[];
  next_tick: number | null;
  to_tick: number;
  rows?: Rows;
  min?: Rows;
  max?: Rows;
  mean?: Rows;
  csv?: string;
}

type Started = { state: string };
type Renewed = { renewed: boolean };

export interface Replies {
  auth: { access: "control" | "watch" };
  "autotune.run": Started;
  "config.get": { values: Record<string, Value>; declarations?: Record<string, Declaration> };
  "config.save": { saved: string[] };
  "config.set": { values: Record<string, Value> };
  "duty.set": Started;
  "fault.clear": Started;
  "log.delete": unknown;
  "log.events": { events: BenchEvent[]; next: number | null };
  "log.read": LogPage;
  "log.runs": { runs: Run[]; next: number | null };
  "log.update": Run;
  "position.set": Started;
  "profile.run": { number: number; duration_s: number };
  "rpc.discover": { "x-columns": Column[] };
  "speed.set": Started;
  status: Status;
  stop: Started;
  "telemetry.subscribe": { columns: string[]; rate_hz: number };
  "timeout.renew": Renewed;
  "timeout.set": Renewed;
  "tuning.get": { weights?: Record<string, number[]> };
  "tuning.reset": unknown;
}

export type Method = keyof Replies;
