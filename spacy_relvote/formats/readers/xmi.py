"""UIMA XMI, as INCEpTION exports it. A relation runs from its `Governor` to its `Dependent`.

The types are worked out from the file itself, so it needs no `TypeSystem.xml`.
"""

import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any
from xml.etree.ElementTree import Element, tostring

lazy import cassis

from ...errors import RelvoteError
from ..draft import Draft
from ..record import Extent, error_context
from ..settings import Ambiguity
from ..sources import Source
from .layers import LABEL, TYPE, Annotation, Document, Layers
from .xml_tree import parse_xml

HINT = (
    "In INCEpTION, the project needs a relation layer. If the features that hold a relation's ends "
    "are not Governor and Dependent, add --fields head=NAME,tail=NAME."
)
ROLES = (LABEL, TYPE, "head", "tail")
HAS_COPIES = True

_TAG = re.compile(r"\{http:///(?P<package>[\w/]+)\.ecore\}(?P<name>\w+)")
_SEGMENTS = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type."
# DKPro has a subtype for each of some values of a named entity. They are one layer.
_NAMES = "de.tudarmstadt.ukp.dkpro.core.api.ner.type."
_INHERITED = {"sofa", "begin", "end"}
# Keeps the names of features, such as "type", apart from those that cassis uses itself.
_PREFIX = "own_"
_MAX_ZIPPED_BYTES = 200 * 1024**2


def recognises(source: Source) -> bool:
    if source.suffix == ".zip":
        try:
            with source.open() as file, zipfile.ZipFile(file) as archive:
                return _find_member(archive) is not None
        except zipfile.BadZipFile:
            return False
    start = source.read_start().lstrip()
    return start.startswith("<") and "http:///uima/cas.ecore" in start and "XMI" in start


class Corpus(Layers):
    def __init__(self, sources: Sequence[Source]) -> None:
        if find_spec("cassis") is None:
            # This class of error stops the conversion even with --skip-bad.
            raise Ambiguity(
                f"{sources[0].name} is UIMA XMI, which needs dkpro-cassis. Run pip install "
                "'spacy-relvote[uima]', or export as WebAnno TSV 3."
            )
        super().__init__(sources, _parse)


def _find_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo | None:
    """INCEpTION zips each XMI file with its type system."""
    found = [each for each in archive.infolist() if not each.filename.lower().endswith(".xml")]
    return found[0] if len(found) == 1 and found[0].filename.lower().endswith(".xmi") else None


def _unzip(source: Source) -> Source:
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            member = _find_member(archive)
            if member is None or member.file_size > _MAX_ZIPPED_BYTES:
                raise RelvoteError(f"{source.name} is not one XMI file of up to 200 MB. Unpack it.")
            return replace(source, open_stored=partial(io.BytesIO, archive.read(member)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise RelvoteError(f"{source.name} is not a whole zip archive ({error}).") from error


def _parse(source: Source) -> Document:
    content = (_unzip(source) if source.suffix == ".zip" else source).read_raw_text().lstrip()
    with error_context(source.name):
        root = parse_xml(content, advice="export it again as UIMA CAS XMI (XML 1.0)")
        cas, features = _load(root)
        views = [each for each in cas.views if each.sofa.sofaString is not None]
        if len(views) != 1:
            raise ValueError(f"it has {len(views)} texts (sofas), where one is expected")
    view = cas.get_view(views[0].sofa.sofaID)
    members = [each for each in view.select_all_fs() if each.type.name in features]
    annotations = [
        _to_annotation(each, features[each.type.name], source.settings.fields)
        for each in sorted(members, key=lambda each: (*_extent(each), each.xmiID))
    ]
    tokens, sentences = (
        [each.extent for each in annotations if each.layer == _SEGMENTS + name]
        for name in ("Token", "Sentence")
    )
    draft = Draft(view.sofa_string, tokens=tokens, sentences=sentences, offsets="exact")
    chains, used = _follow_chains(annotations)
    return Document(draft, [each for each in annotations if each.key not in used], chains=chains)


def _follow_chains(annotations: Sequence[Annotation]) -> tuple[list[list[Extent]], set[str]]:
    """The links of each coreference chain, and the keys of all their parts."""
    by_key, chains, used = {each.key: each for each in annotations}, [], set[str]()
    for chain in annotations:
        if chain.layer.endswith("Chain") and (following := chain.features.get("first")):
            links = []
            used.add(chain.key)
            while (link := by_key.get(f"xmi:id {following[0]}")) and link.key not in used:
                used.add(link.key)
                links.append(link.extent)
                following = link.features.get("next", ["0"])
            chains.append(links)
    return chains, used


def _load(root: Element) -> tuple[Any, dict[str, dict[str, bool]]]:
    """The CAS, and for each type its features and whether they are lists.

    cassis gets the tree that was parsed here, so it meets no DTD.
    """
    features, annotation_types = defaultdict[str, dict[str, bool]](dict), set[str]()
    for element in [*root]:
        tag = _TAG.fullmatch(element.tag)
        if tag and tag["package"] == "uima/cas" and tag["name"] in ("Sofa", "View", "NULL"):
            continue
        if tag is None or tag["package"] in ("uima/cas", "uima/tcas"):
            root.remove(element)
            continue
        name = f"{tag['package'].replace('/', '.')}.{tag['name']}".removeprefix("uima.noNamespace.")
        for key in [key for key in element.attrib if key.isidentifier() and key not in _INHERITED]:
            features[name].setdefault(key, False)
            element.set(_PREFIX + key, element.attrib.pop(key))
        for child in element:
            if not child.tag.isidentifier():
                raise ValueError(f"{child.tag!r} is not the name of a feature; export it again")
            features[name][child.tag] = True
            child.tag = _PREFIX + child.tag
        features.setdefault(name, {})
        if "sofa" in element.attrib:
            annotation_types.add(name)
            # Some writers leave out an offset that is 0.
            element.attrib = {"begin": "0", "end": "0", **element.attrib}
    _forget_missing_members(root)
    with warnings.catch_warnings(action="ignore"):
        try:
            types = cassis.TypeSystem()
            for name, own in features.items():
                parent = "uima.tcas.Annotation" if name in annotation_types else "uima.cas.TOP"
                created = types.create_type(name, parent)
                for key, is_list in own.items():
                    types.create_feature(
                        created, _PREFIX + key, f"uima.cas.String{'Array' * is_list}"
                    )
            return cassis.load_cas_from_xmi(io.BytesIO(tostring(root)), types), features
        # cassis checks little, so a damaged file may end in any error.
        except Exception as error:
            raise ValueError(f"it is not a whole UIMA CAS ({error!r}); export it again") from error


def _forget_missing_members(root: Element) -> None:
    ids = {each.get("{http://www.omg.org/XMI}id") for each in root}
    for view in root.iterfind("{http:///uima/cas.ecore}View"):
        view.set("members", " ".join(id for id in view.get("members", "").split() if id in ids))


def _extent(structure: Any) -> Extent:
    begin, end = (getattr(structure, name, None) for name in ("begin", "end"))
    return (begin, end) if isinstance(begin, int) and isinstance(end, int) else (0, 0)


def _to_annotation(
    structure: Any, names: Mapping[str, bool], given: Mapping[str, str]
) -> Annotation:
    features = {}
    for name in names:
        value = getattr(structure, _PREFIX + name)
        if values := [*filter(None, getattr(value, "elements", [value]) or ())]:
            features[name] = values
    layer = structure.type.name
    layer = _NAMES + "NamedEntity" if layer.startswith(_NAMES) else layer
    annotation = Annotation(layer, f"xmi:id {structure.xmiID}", features, _extent(structure))
    ends = given.get("head", "Governor"), given.get("tail", "Dependent")
    if any(name in names for name in ends):
        head, tail = (f"xmi:id {features.pop(name, ['0'])[0]}" for name in ends)
        annotation.ends = head, tail
    return annotation
