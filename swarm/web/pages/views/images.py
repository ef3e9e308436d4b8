"""The images among a request's frozen files and in its commit, which its diff cannot show."""

from pathlib import PurePosixPath

from swarm.ops.catalog.approval import LARGEST_FETCHED, ApprovalDetails, CopyEntry
from swarm.web.pages.pagination import part_of
from swarm.web.pages.visit import Context, Visit

_ON_A_PAGE, _ON_A_CARD = 12, 4
_TYPES = {
    **{
        f".{kind}": f"image/{kind}"
        for kind in ("apng", "avif", "bmp", "gif", "jpeg", "png", "webp")
    },
    ".ico": "image/x-icon",
    ".jpg": "image/jpeg",
    ".svg": "image/svg+xml",
}


def images_of(visit: Visit, page: str, request_id: int, against: int | None = None) -> Context:
    """Gives a page of them, the new and the changed first."""
    images = _images(visit, request_id, against)
    return {"page": page, "request": request_id, **part_of(visit, images, _ON_A_PAGE)}


def first_new_images(visit: Visit, request: ApprovalDetails) -> Context | None:
    if not any(map(_type_of, request["changes"])):
        return None
    new = [each for each in _images(visit, request["id"], None) if each["change"] != "same"]
    return {"request": request["id"], "rows": new[:_ON_A_CARD], "left_out": len(new[_ON_A_CARD:])}


def _images(visit: Visit, request_id: int, against: int | None) -> list[Context]:
    files: list[CopyEntry] = visit.call("approval files", id=request_id, against=against)
    return [
        {**file, "type": kind, "is_too_large": file["size"] > LARGEST_FETCHED}
        for file in sorted(files, key=lambda file: file["change"] == "same")
        if (kind := _type_of(file["path"]))
    ]


def _type_of(path: str) -> str | None:
    return _TYPES.get(PurePosixPath(path).suffix.lower())
