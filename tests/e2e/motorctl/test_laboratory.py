import json
import os
import unittest
from pathlib import Path

import numpy as np
from scipy import optimize, signal

from bench import ROOT, BenchTest, motorctl, rows_of

DATA = Path(os.environ.get("MOTORD_TEST_DATA", "/nonexistent"))
STEPS = ROOT / "examples/duty_steps.json"


def result_of(*arguments):
    finished = motorctl(*arguments, "--json")
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


class LaboratoryTest(BenchTest):
    def recorded(self):
        self.assert_exit(motorctl("simulate", STEPS, "--csv", self.folder / "run.csv"), 0)
        return self.folder / "run.csv"

    def test_every_kind_of_model_is_saved_and_serves_as_a_motor(self):
        run, model = self.recorded(), self.folder / "model.json"
        for kind in ("physical", "rtnn", "mlp", "rbf"):
            result = result_of("identify", run, "--model", kind, "--epochs", 10, "--save", model)
            self.assertGreater(result["fit_percent"]["held_out"], 80, kind)
            scenario = ROOT / "examples/step_and_reversal.json"
            tracked = result_of("simulate", scenario, "--motor", model)
            self.assertLess(tracked["rms_error_rpm"], 2, kind)

    def test_a_model_that_runs_away_is_refused(self):
        physical = {"gain": 6, "time_constant_s": 0.1, "lag_s": 0, "delay_s": 0, "offset": 0,
                    "friction": 0, "dead_zone": 0}
        rtnn = {"delay_s": 0, "input_scale": 12, "speed_scale": 70, "period_s": 0.001,
                "j": [[0.5]] * 4, "b": [[1, 1]] * 4, "c": [[1, 0, 0, 0]]}
        model = self.folder / "model.json"
        for flaw, cause in (
                ({"physical": physical | {"gain": 1e200}, "full_input": 1e100,
                  "rpm_per_unit": 1e100}, "too large"),
                ({"physical": physical | {"gain": 1e12, "offset": 70 - 12e12}}, "runs away"),
                ({"rtnn": rtnn | {"speed_scale": 1e30}}, "runs away"),
                ({"rtnn": rtnn | {"b": [[1e308, -1e308]] * 4, "input_scale": 1e-100,
                                  "speed_scale": 1e100}}, "runs away")):
            model.write_text(json.dumps({"format": 1, "full_input": 12, "rpm_per_unit": 1,
                                         "physical": physical} | flaw))
            self.assert_exit(motorctl("simulate", STEPS, "--motor", model), 2, cause)

    def test_positions_that_give_no_finite_speed_are_refused(self):
        table = self.folder / "table.csv"
        for time, angle in (("e-250", "e90"), ("e-200", "")):
            table.write_text("t,u,angle\n" + "".join(
                f"{i}{time},{i % 3},{i * i}{angle}\n" for i in range(30)))
            self.assert_exit(motorctl("identify", table, "--time", "t", "--input", "u",
                                      "--position", "angle"), 2, "angle changes too fast")

    def test_no_output_replaces_the_recording(self):
        run = self.recorded()
        self.assert_exit(motorctl("identify", run, "--predictions", run), 2, "is the input")
        self.assertIn("duty", run.read_text())

    def test_no_held_out_sample_reaches_the_model(self):
        run, predictions = self.recorded(), self.folder / "predictions.csv"
        rows = [f"{r['t_s']},{r['duty']},{r['measured_rpm']}" for r in rows_of(run.read_text())]
        held = len(rows) * 6 // 10
        spoiled = rows[:held] + [row.rsplit(",", 1)[0] + ",999" for row in rows[held:]]
        for kind in ("physical", "rbf"):
            runs = []
            for lines in (rows, spoiled):
                file = self.write("<b>.csv", "\n".join(lines))
                columns = ["--time", 1, "--input", 2, "--speed", 3, "--model", kind]
                report = ["--report", self.folder / "report.html"]
                result_of("identify", file, *columns, "--predictions", predictions, *report)
                runs.append([row["predicted"] for row in rows_of(predictions.read_text())])
            self.assertTrue(runs[0] == runs[1] and len(runs[0]) == len(rows))
        self.assertNotIn("<b>.csv", (self.folder / "report.html").read_text())

    @unittest.skipUnless(DATA.exists(), "MOTORD_TEST_DATA is not set")
    def test_real_recordings_fit_as_well_as_a_first_order_model_with_delay(self):
        for file, columns, holdout, least in (
            ("pololu37d-131/stairs.csv", "t_s u --speed y", 0.4, 76.1),
            ("pololu37d-131/step.csv", "t_s u --speed y", 0, 86.9),
            ("undc-prbs-fast/DCmotor_prbs_open_exp.csv", "t u --speed y", 0.4, 95.9),
            ("pidtuner/rotation2.csv", "time command --position quadrature", 0.4, 65.9),
            ("jga25-steps/log_20260601161854.csv", "1 3 --speed 2", 0, 94.4),
        ):
            time, drive, *output = columns.split()
            options = ["--time", time, "--input", drive, *output, "--holdout", holdout]
            fit = result_of("identify", DATA / file, *options)["fit_percent"]
            self.assertGreater(fit["held_out" if holdout else "whole"], least, file)
        options = ["--time", "tiempo", "--input", "voltaje", "--speed", "velocidad"]
        result = result_of("identify", DATA / "esp32-step/step_response.csv", *options)
        self.assertTrue(0.03 < result["parameters"]["time_constant_s"] < 0.2, result)

    def test_analysis_agrees_with_scipy_and_with_a_measured_sweep(self):
        result = result_of("analyze", "--autotune", "--chirp")
        motor = result["motor"]
        a, b, c = (np.array(motor[name]) for name in "abc")
        discrete = signal.cont2discrete((a, b, c, [[0]]), motor["period_s"])
        np.testing.assert_allclose(motor["discrete_a"], discrete[0], rtol=1e-7)
        np.testing.assert_allclose(motor["discrete_b"], discrete[1], rtol=1e-7)
        poles = sorted(pole[0] for pole in motor["poles_rad_s"])
        np.testing.assert_allclose(poles, sorted(np.linalg.eigvals(a)))
        self.assertLessEqual(result["pid"]["peak_sensitivity"], 1.6)
        measured = {name: values[:-8] for name, values in result["measured"].items()}
        _, gain, phase = signal.bode((motor["numerator"], motor["denominator"]), measured["rad_s"])
        np.testing.assert_allclose(measured["gain_db"], gain, atol=1)
        np.testing.assert_allclose(measured["phase_deg"], phase, atol=12)

    def test_margins_agree_with_scipy(self):
        physical = dict.fromkeys(("lag_s", "offset", "friction", "dead_zone"), 0)
        physical.update(gain=100, time_constant_s=0.1, delay_s=0.02)
        model = {"format": 1, "physical": physical, "full_input": 1, "rpm_per_unit": 1}
        pid = result_of("analyze", self.write("model.json", model))["pid"]

        def loop(w):
            # The hold and the measurement add 1.3 ms to the delay.
            s = 1j * w
            return (2 + 35 / s + 35 * 0.0005) / (0.1 * s + 1) * np.exp(-0.0213 * s)

        crossover = optimize.brentq(lambda w: abs(loop(w)) - 1, 1, 100)
        inverted = optimize.brentq(lambda w: loop(w).imag, 40, 100)
        margin = 180 + np.angle(loop(crossover), deg=True)
        peak = max(1 / abs(1 + loop(np.linspace(1, 200, 2000))))
        self.assertAlmostEqual(pid["phase_margin_deg"], margin, delta=0.3)
        spare_db = -20 * np.log10(abs(loop(inverted)))
        self.assertAlmostEqual(pid["gain_margin_db"], spare_db, delta=0.1)
        self.assertAlmostEqual(pid["peak_sensitivity"], peak, delta=0.02)
        self.assertAlmostEqual(pid["ramp_lag_s"], 1 / 35, places=4)

    def test_the_published_experiments(self):
        result = result_of("train", "--published", "--generations", 100)
        self.assertAlmostEqual(result["plant_overshoot_percent"], 73, delta=0.5)
        self.assertEqual(len(result["network"]["weights"]), 21)
        for step in result["steps"]:
            self.assertLess(max(step["overshoot_percent"], abs(step["final_error_percent"])), 5)
        result = result_of("train", "--published", "--signal", "sines", "--generations", 60)
        for sine in result["sines"]:
            self.assertAlmostEqual(sine["gain"], sine["wanted_gain"], delta=0.12)
