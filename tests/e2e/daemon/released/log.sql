-- Written by motord 0.1.0, and dumped by sqlite3.
PRAGMA page_size = 4096; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT DEFAULT 'live', kept INTEGER DEFAULT 0,
    first_tick INTEGER DEFAULT 0, end_tick INTEGER, samples INTEGER, dropped INTEGER,
    dropped_at_end INTEGER, removed INTEGER DEFAULT 0, rms_error_rpm REAL, peak_speed_rpm REAL,
    peak_duty REAL, worst_late_us REAL, started_unix_s REAL, rate_hz REAL, controller TEXT,
    version TEXT, name TEXT, notes TEXT, columns TEXT, settings TEXT);
INSERT INTO runs VALUES(1,'ended',1,0,1102,12,292,0,0,1.1851999100011216814,0.40039999999999997815,0.0700699999999999934,1000000007.2999999522,1800000000.25,1000.0,'pid','0.1.0','step','with the flywheel','[{"name":"tick","decimals":0},{"name":"t_s","decimals":6},{"name":"setpoint_rpm","decimals":5},{"name":"reference_rpm","decimals":5},{"name":"speed_rpm","decimals":4},{"name":"measured_rpm","decimals":4},{"name":"position_rev","decimals":6},{"name":"duty","decimals":5},{"name":"duty_feedforward","decimals":5},{"name":"duty_feedback","decimals":5},{"name":"identified_rpm","decimals":4},{"name":"late_us","decimals":1},{"name":"compute_us","decimals":1},{"name":"current_a","decimals":3},{"name":"closed_loop","decimals":0},{"name":"control_error_rpm","decimals":4},{"name":"control_mse_rpm2","decimals":6},{"name":"identification_error_rpm","decimals":4},{"name":"identification_mse_rpm2","decimals":6},{"name":"identified_state_1","decimals":4},{"name":"identified_state_2","decimals":4},{"name":"identified_state_3","decimals":4},{"name":"identifier_weight_norm","decimals":4},{"name":"feedforward_weight_norm","decimals":4},{"name":"feedback_weight_norm","decimals":4},{"name":"gain_guard","decimals":3},{"name":"learning","decimals":0}]','{"pid.kp":2.0}');
CREATE TABLE chunks (run INTEGER, first_tick INTEGER, end_tick INTEGER, samples INTEGER,
    data BLOB, PRIMARY KEY (run, first_tick));
INSERT INTO chunks VALUES(1,0,1102,12,X'28b52ffd64e801fd0700240b0c010002ca0402be0c0200d20fd10f0194a8d6b9070b0c02009f1fbf3e00c83ec73e01bea0d9e61d0c0b02008f4e9f9c0100be6dbd6dff01bd6d01e898dc9334ff7cfff90100b49c01b39c01019291dfc04aefab01dfd70200aacb01a9cb0101bc89e2ed60dfda01bfb50300a0fa019ffa0101e681e59a77cf89029f93040096a90295a9020190fae7c78d01bfb802fff004008cd8028bd80201baf2eaf4a3afe702dfce050082870381870301e4eaeda1ba22203002ed243cdd5c09a27158bac82544a351dd0536692644a351dc0534692544a351dc0534692544a351db0532692544a3a1d7152aa9f96c06446cd012ce502b13adf7a505ffa9c700114b65f192');
CREATE TABLE summaries (run INTEGER, level INTEGER, first_tick INTEGER, data BLOB,
    PRIMARY KEY (run, level, first_tick));
INSERT INTO summaries VALUES(1,0,0,X'28b52ffd24f8450700040e1b011000010200d10f88a8d6b9079ffb0bc73eb2a0d9e61d8ff41dbd6ddc98dc9334ffec2fb39c018691dfc04aefe541a9cb01b089e2ed60dfde539ffa01da81e59a77cfd76595a90284fae7c78d01bfd0778bd802aef2eaf4a301afc98901818703d8eaeda1ba01000ea41f0ca0fb0b907d0c90f41dfcda010c80ed2fe8b8020cf0e541d496030ce0de53c0f4030cd0d765acd2040cc0d07798b0050cb0c98901848e060c0008d20f06b0d807c83e06f89c13907d06c0e11eb49c010688a62aaacb0106d0ea35a0fa010698af4196a90206e0f34c8cd80206a8b85882870306020020c70588e1a34210');
INSERT INTO summaries VALUES(1,0,256,X'28b52ffd24fb450700140e1b010400d804d10f88a8d6b9079fe313c73eb2a0d9e61d8fb831bd6ddc98dc9334ff8c4fb39c018691dfc04aefe16ca9cb01b089e2ed60dfb68a019ffa01da81e59a77cf8ba80195a90284fae7c78d01bfe0c5018bd802aef2eaf4a301afb5e301818703d8eaeda1ba010002a41f0ca09304907d0c90b00afcda010c80cd10e8b8020cf0e916d496030ce0861dc0f4030cd0a323acd2040cc0c02998b0050cb0dd2f848e060c0000d20f06d08902c83e06889805be6d06c0a608b49c0106f8b40baacb0106b0c30ea0fa0106e8d11196a90206a0e0148cd80206d8ee178287030601003620021a6089f2');
INSERT INTO summaries VALUES(1,1,0,X'28b52ffd6401008d0700940e1b011400010200d10f88a8d6b9079fe313c73eb2a0d9e61d8fb831bd6ddc98dc9334ff8c4fb39c018691dfc04aefe16ca9cb01b089e2ed60dfb68a019ffa01da81e59a77cf8ba80195a90284fae7c78d01bfe0c5018bd802aef2eaf4a301afb5e301818703d8eaeda1ba0100da04a41f0ca0e313907d0c90b831fcda010c808d4fe8b8020cf0e16cd496030ce0b68a01c0f4030cd08ba801acd2040cc0e0c50198b0050cb0b5e301848e060c007ed20f06d0e80cc83e06c88520d47906c0a233b49c0106b8bf46aacb0106b0dc59a0fa0106a8f96c96a90206a09680018cd8020698b3930182870306020020c705884762cbf7');
CREATE TABLE gaps (run INTEGER, first_tick INTEGER, end_tick INTEGER, samples INTEGER,
    PRIMARY KEY (run, end_tick)) WITHOUT ROWID;
INSERT INTO gaps VALUES(1,8,300,292);
CREATE TABLE events (id INTEGER PRIMARY KEY, time_unix_s REAL, run INTEGER, kind TEXT,
    code TEXT, message TEXT, who TEXT);
INSERT INTO events VALUES(1,1800000000.125,1,'command','speed.set','speed.set {"rpm":30}','127.0.0.1:50114');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('runs',1);
CREATE INDEX unfinished_runs ON runs (state) WHERE state IN ('live', 'deleted');
COMMIT;
