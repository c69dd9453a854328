"""Generated boards, for the demo, the tests and the benchmarks."""

from jobrec.demo.board import generate_board

__all__ = ["generate_board"]
