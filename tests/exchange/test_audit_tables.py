from blindread.exchange.model_outputs import read_outputs
from blindread.exchange.predictions_table import read_predictions
from blindread.study.protocol import Protocol
from tests.made_studies import GRADE, SIZE

FINDINGS = Protocol(findings=[GRADE, SIZE]).recorded


def test_outputs_are_refused_for_what_their_own_file_lacks(saved, refusal):
    lacking = refusal(read_outputs, saved("item,value\na,low"), FINDINGS, "net")
    assert 'no column "finding". The header has "item" and "value".' in lacking
    empty = refusal(read_outputs, saved("item,finding,value\na,,low"), FINDINGS, "net")
    assert empty.endswith("row 2: finding is empty. Fill it in.")


def test_a_misspelt_stage_is_not_blamed_on_the_strategy(saved, refusal):
    table = saved("slide,strategy,stage,p_a,p_b\ns,,ful,0.5,0.5")
    [problem] = refusal(read_predictions, table).splitlines()
    assert problem.endswith('"ful" is not a stage. Did you mean "full"?')
