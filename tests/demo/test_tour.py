import subprocess

from jobrec.cli.options import app
from jobrec.demo.tour import show_one_user, write_demo_board
from jobrec.layout import Output


def test_the_demo_board_runs_today_and_the_offered_query_works(tmp_path, capsys):
    board, output = write_demo_board(tmp_path / "board"), tmp_path / "it's out"
    app(["run", str(board), f"--output={output}", "--set=signals=covisits,trend"], standalone_mode=False)
    show_one_user(board, Output(output))
    history, their_list = capsys.readouterr().out.split("Their list for today")
    assert "apply" in history
    assert "│    10 │" in their_list
    offered = their_list.strip().splitlines()[-1]
    assert "company" in subprocess.check_output(offered, shell=True, text=True)


def test_edited_settings_are_kept(tmp_path):
    (tmp_path / "jobrec.toml").write_text("top_k = 5")
    assert (write_demo_board(tmp_path) / "jobrec.toml").read_text() == "top_k = 5"
