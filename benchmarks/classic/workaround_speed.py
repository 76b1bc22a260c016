"""Times `harness workaround` on a fault in a trained model, beside the same command of another checkout.

    python benchmarks/classic/workaround_speed.py PYTHON MODELS/resnet --other CHECKOUT

MODELS is from benchmarks/verdicts/trained_models.py. The faults:

    overflow  of FP16, with `--try layer_precisions`
    mismatch  an ignored ScatterND reduction. Nothing cures it, so every setting is tried
"""

import os

from contestants import CHECKOUT, Contest, arguments
from faults import Trained

FAULTS = {
    "overflow": (Trained.scale_weights, "fp16", ["--try=layer_precisions"]),
    "mismatch": (Trained.add_scatter, "fp32", []),
}


def main():
    parser = arguments(__doc__, ["harness", "other"])
    parser.add_argument("--other", metavar="CHECKOUT", type=os.path.abspath, required=True)
    parser.add_argument("--fault", choices=FAULTS, default="overflow")
    parser.add_argument("--start", metavar="NODE", help="leave out what comes before it, for quicker builds")
    parser.add_argument("--batch", type=int, help="repeat the real inputs to so many")
    options = parser.parse_args()
    contest, model = Contest(options), Trained(options.model)
    plant, precision, words = FAULTS[options.fault]
    if options.start:
        model.start_at(options.start)
    plant(model)
    model.write(contest.case, precision, options.batch)
    checkouts = {"harness": CHECKOUT, "other": options.other}
    for part in options.only or checkouts:
        result = contest.harness("workaround", *words, checkout=checkouts[part])
        answer = result.answer
        remedies = [each.get("layers") or each["title"] for each in answer.get("workarounds", [])]
        builds = answer.get("builds", "uncounted")
        print(f"{part}: {result.time}, {builds} builds, {answer.get('status')} {remedies}", flush=True)
        if not (answer or result.is_stopped):
            result.show_end()
        if part == "harness":
            contest.set_pace(result)


if __name__ == "__main__":
    main()
