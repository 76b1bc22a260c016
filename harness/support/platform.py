"""The platform on which a post fails, such as a JetPack or a Triton, and the TensorRT that comes with it."""

import itertools
import re
from collections.abc import Iterator

from harness.catalog.platforms import PLATFORMS, PlatformRelease, release_in
from harness.formats.outcomes import Kind
from harness.formats.versions import agree
from harness.support.mentions import MOST_MENTIONS, Mention, Source, choose
from harness.support.post_patterns import Claim, claim_at, phrase, term
from harness.support.wording import note

NGC_IMAGE = "nvcr.io/nvidia/{}:{}-py3"
_TAG = term("tag")
_OF_BUILDS = (Kind.UNSUPPORTED_OP, Kind.PARSE_ERROR, Kind.MODEL_TOO_NEW, Kind.NO_TACTIC)
_SHIPPING = [name for name, platform in PLATFORMS.items() if platform.ships_tensorrt]

Chosen = dict[str, Mention | None]


def settle_platform(text: str, chosen: Chosen, error: Kind) -> tuple[PlatformRelease | None, list[str]]:
    """The platform that fails. In `chosen`, it displaces the image and the TensorRT of another machine."""
    named = _failing(text, chosen)
    image = named.get("container", "")
    is_foreign_engine = error is Kind.ENGINE_VERSION_MISMATCH
    is_built = error not in _OF_BUILDS and not phrase("form", "trtexec_failed").search(text)
    is_not_loaded = is_foreign_engine or (is_built and phrase("form", "plan_not_loaded").search(text))
    is_served = bool("triton" in named and is_not_loaded)
    chosen["container"] = _container(text, chosen["container"], named, is_built=is_built, is_served=is_served)
    if not (names := _platforms(text, named, chosen["container"])):
        return None, []
    is_jetson = PLATFORMS[names[0]].is_jetson or bool(
        phrase("form", "jetson").search(named.get("gpu") or text)
        or phrase("form", "jetson_image").search(image)
    )
    releases = (release_in(name, named[name], image, is_jetson=is_jetson) for name in names)
    # "JetPack 5" says less than the L4T beside it.
    platform = max(releases, key=lambda each: "." in each.tensorrt)
    stated, loader = chosen["tensorrt"], re.search(term("loader"), text)
    if loader and not (platform.tensorrt and agree(loader[1], platform.tensorrt)):
        chosen["tensorrt"] = Mention(loader[1], Source.TOOL, Claim.FAILS)
    elif stated and stated.value == named.get("jetpack"):
        chosen["tensorrt"] = None
        return platform, [note("left_out_as_jetpack", stated.value)]
    elif stated and not agree(stated.value, platform.tensorrt):
        is_loose = stated.source is Source.PROSE and platform.facts.ships_tensorrt
        on_pcs = map("".join, phrase("form", "on_a_pc").findall(text) if is_jetson else ())
        is_elsewhere = is_served or (is_loose and (is_foreign_engine or stated.value in on_pcs))
        if is_elsewhere or stated.works:
            chosen["tensorrt"] = None
            why = "left_out_as_elsewhere" if is_elsewhere else "left_out_as_working"
            return platform, [note(why, f"TensorRT {stated.value}")]
    return platform, []


def _failing(text: str, chosen: Chosen) -> dict[str, str]:
    """The versions that may be those that fail, with platforms spelled as in the catalog."""
    mentions = {key.replace("_", "-"): each for key, each in chosen.items() if each}
    named = {name: each.value for name, each in mentions.items() if not each.works}
    # "It builds fine on JetPack 5.1, but the boxes are wrong" names no other place where it could fail.
    if not (named.keys() & {"tensorrt", *_SHIPPING} or re.search(rf"(?i)\b{term('pc')}\b", text)):
        named |= {name: mentions[name].value for name in (*_SHIPPING, "torch-tensorrt") if name in mentions}
    return named


def _container(
    text: str, said: Mention | None, named: dict[str, str], *, is_built: bool, is_served: bool
) -> Mention | None:
    """Triton's own, where the post names no other image, or one that only made the plan."""
    triton, image = named.get("triton", ""), named.get("container", "")
    is_in_prose = said and said.source is not Source.FIELD
    is_builders = is_built and is_in_prose and phrase("form", "builder_image").search(image)
    if re.fullmatch(_TAG, triton) and (not image or ((is_served or is_builders) and "triton" not in image)):
        return Mention(NGC_IMAGE.format("tritonserver", triton), Source.PROSE, Claim.NEITHER)
    return said or choose(list(_bare_tags(text)), has_field=False)


def _platforms(text: str, named: dict[str, str], container: Mention | None) -> list[str]:
    """Those that can tell the TensorRT, in the catalog's order."""
    is_provider = uses_tensorrt_provider(text)
    # ONNX Runtime's other providers have no use for the platform's TensorRT.
    if phrase("form", "provider").search(text) and not is_provider:
        return []
    names = [name for name in PLATFORMS if name in named and (name != "onnxruntime" or is_provider)]
    shipping = [name for name in names if name in _SHIPPING]
    # What is only built with a TensorRT loads that of its image.
    return shipping if shipping or (container and re.search(_TAG, container.value)) else names


def uses_tensorrt_provider(text: str) -> bool:
    """The template's answer outranks a list of the providers that are installed."""
    answer = phrase("form", "provider").search(text)
    return (
        "tensorrt" in answer[1].lower() if answer else bool(phrase("form", "tensorrt_provider").search(text))
    )


def _bare_tags(text: str) -> Iterator[Mention]:
    """NGC's images go by their month alone, as in "the 23.08 container"."""
    usual = phrase("form", "image_family").search(text)
    # Torch-TensorRT comes in PyTorch's image.
    default = "pytorch" if phrase("label", "torch_tensorrt").search(text) else "tensorrt"
    for found in itertools.islice(phrase("form", "bare_tag").finditer(text), MOST_MENTIONS):
        words = f"{usual[0] if usual else ''} {found[0]}".lower()
        family = next((name for name in ("pytorch", "tensorflow", "tensorrt") if name in words), default)
        tag = re.findall(_TAG, found[0])[0]
        if "triton" not in found[0].lower():
            yield Mention(NGC_IMAGE.format(family, tag), Source.PROSE, claim_at(text, *found.span()))
