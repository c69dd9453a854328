"""Reads suite files strictly: Great Expectations itself drops a misspelt expectation and goes on."""

import json
from pathlib import Path

from great_expectations.exceptions.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.expectations.registry import list_registered_expectation_implementations

from jobrec.errors import JobrecError
from jobrec.spelling import suggestion


def read_suite(file: Path, parameters: dict[str, object]) -> list[ExpectationConfiguration]:
    known = list_registered_expectation_implementations()
    configurations = []
    try:
        for entry in json.loads(file.read_bytes())["expectations"]:
            if entry["type"] not in known:
                raise JobrecError(f"{file}: there is no expectation {entry['type']}.{suggestion(entry['type'], known)}")
            configuration = ExpectationConfiguration(**entry)
            configuration.process_suite_parameters(parameters, interactive_evaluation=True)
            configuration.to_domain_obj()  # Checks the arguments.
            configurations.append(configuration)
    except KeyError as error:
        raise JobrecError(f"{file} is not a suite: it lacks the key {error}.") from None
    except (OSError, ValueError, TypeError, GreatExpectationsError) as error:
        raise JobrecError(f"{file} is not a valid suite: {error}") from None
    return configurations
