"""One module for each stage of `plan.STAGES`.

A stage is the function `run(night, into)`; a sharded one also takes its shard's number.
It reads the folders of earlier stages, writes files under `into`, and returns facts for `runs`.
"""
