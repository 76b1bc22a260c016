"""Jobs as the host writes them."""


def bounds(low, best, high):
    return {"min": low, "opt": best, "max": high}


def profile(*sizes):
    values = {"size": bounds([1, 4], [2, 4], [8, 4])}
    return {
        "shapes": {"x": bounds(*([size, 4] for size in sizes))},
        "shape_tensors": values,
        "values": values,
    }


def job(build=None, cache=None, **changes):
    inputs = {"x": "x.npy", "size": "size.npy"}
    ordinary = {
        "model": "model.onnx",
        "calibration": inputs,
        "held_nodes": [],
        "profiles": [profile(1, 2, 8)],
        "feeds": [{"index": 0, "inputs": inputs, "shapes": {"x": [2, 4], "size": [2, 4]}, "profile": None}],
    }
    return {
        "gpu": True,
        "features": ["infers_shapes"],
        "builds": [ordinary | (build or {})],
        "options": {},
        "lines": "",
        "selects_tactics": False,
        "tactics": {},
        "exclude_tactics": {},
        "timing_cache": None,
        "timings": None,
        "input_types": {},
        "plugins": [],
        "precision_flag": None,
        "model_flags": [],
        "operators": ["Conv", "Det", "Own", "NonZero"],
        "calibration": {"cache": cache},
        "keep_engine": None,
    } | changes
