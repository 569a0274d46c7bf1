import json
import shlex
import sys

from bench import ROOT, BenchTest, motorctl, rows_of

STEPS = ROOT / "examples/step_and_reversal.json"
PLANT = shlex.join([sys.executable, str(ROOT / "examples/plant.py")])


class SimulateTest(BenchTest):
    def test_is_the_same_for_the_same_seed(self):
        first, again, other = (
            motorctl("simulate", STEPS, "--controller", "rtnn", "--csv", "-", "--set", seed).stdout
            for seed in ("sim.seed=1", "sim.seed=1", "sim.seed=2")
        )
        self.assertTrue(first == again != other)
        rows = rows_of(first)
        self.assertEqual((len(rows), rows[0]["t_s"], rows[1500]["setpoint_rpm"]), (3500, 0, -40))

    def test_a_plant_command_gets_one_line_a_tick(self):
        heard = self.folder / "heard"
        command = f"tee {shlex.quote(str(heard))} | {PLANT}"
        for controller in ("pid", "rtnn"):
            options = ["--controller", controller, "--plant-command", command, "--csv", "-"]
            rows = rows_of(motorctl("simulate", STEPS, *options).stdout)
            lines = [json.loads(line) for line in heard.read_text().splitlines()]
            self.assertEqual(len(lines), len(rows))
            self.assertEqual((lines[9]["until_ns"], lines[9]["scenario_t_s"]), (10_000_000, 0.01))
            self.assertAlmostEqual(lines[9]["duty"], rows[9]["duty"], places=4)
            self.assertAlmostEqual(rows[2900]["measured_rpm"], -40, delta=0.2)

    def test_a_plant_that_breaks_the_protocol_is_named(self):
        for command, words in (("exit 7", "exit status 7"), ("yes hello", "It was: hello")):
            self.assert_exit(motorctl("simulate", STEPS, "--plant-command", command), 1, words)

    def test_a_fault_is_exit_status_3(self):
        result = motorctl("simulate", STEPS, "--set", "sim.encoder_fault=reversed")
        self.assert_exit(result, 3, "encoder_reversed")

    def test_bad_input_leaves_an_earlier_csv_alone(self):
        earlier = self.write("run.csv", "earlier")
        result = motorctl("simulate", self.write("bad.json", '{"segments": [\n}'), "--csv", earlier)
        self.assert_exit(result, 2, "line 2")
        self.assertEqual(earlier.read_text(), "earlier")
