"""Reading and changing one string in an image of an NVS partition."""

from .errors import NotUnderstoodError
from .pages import (
    BLANK_PAGE,
    PAGE_BYTES,
    RESTART,
    SLOTS,
    STRING,
    U8,
    Item,
    Page,
    c_string,
    padded_key,
)

_NAMES = 0  # the namespace that numbers the others
_NAMESPACE_INDEXES = frozenset(range(1, 255))
_LAST_SEQUENCE = 0xFFFFFFFE


class Nvs:
    """An image that is understood in full: anything else raises NotUnderstoodError."""

    def __init__(self, image: bytes) -> None:
        if not image or len(image) % PAGE_BYTES:
            raise NotUnderstoodError("the settings are not a whole number of pages")
        sectors = (
            image[start : start + PAGE_BYTES]
            for start in range(0, len(image), PAGE_BYTES)
        )
        self._sectors = [None if raw == BLANK_PAGE else Page(raw) for raw in sectors]
        self._check()

    @property
    def image(self) -> bytes:
        """The bytes to write to the partition."""
        return b"".join(page.raw if page else BLANK_PAGE for page in self._sectors)

    def get(self, namespace: str, key: str) -> str | None:
        """Return a string, or None if it is not set."""
        item = self._find(self._index(namespace), key, STRING)
        return c_string(item.value) if item else None

    def others(self, namespace: str, key: str) -> set[Item]:
        """Return every item but this one and its namespace's name."""
        return set(self._items()) - {
            self._find(_NAMES, namespace, U8),
            self._find(self._index(namespace), key, STRING),
        }

    def with_string(self, namespace: str, key: str, value: str | None) -> Nvs:
        """Return a copy in which a string is set, or with None is erased."""
        edited = Nvs(self.image)
        if self.get(namespace, key) != value:
            edited._set(namespace, key, value)
        # Trust only what a second reading finds.
        result = Nvs(edited.image)
        kept = result.others(namespace, key) == self.others(namespace, key)
        if not kept or result.get(namespace, key) != value:
            raise NotUnderstoodError("the edited copy does not read back as intended")
        return result

    def _pages(self) -> list[Page]:
        return sorted(filter(None, self._sectors), key=lambda page: page.sequence)

    def _items(self) -> list[Item]:
        return [item for page in self._pages() for item in page.items().values()]

    def _check(self) -> None:
        pages = self._pages()
        if not any(page.used for page in pages):
            raise NotUnderstoodError(
                "the robot has no settings yet. Finish its first-run set-up"
            )
        if all(page.looks_encrypted() for page in pages if page.used):
            raise NotUnderstoodError("the settings are encrypted")
        if None not in self._sectors:
            raise NotUnderstoodError("the settings have no spare page")
        if (
            len({page.sequence for page in pages}) < len(pages)
            or pages[-1].sequence > _LAST_SEQUENCE - len(self._sectors)
            or any(page.active for page in pages[:-1])
        ):
            raise NotUnderstoodError("the order of the pages is unclear")
        items = self._items()
        if len({item.identity for item in items}) < len(items):
            raise NotUnderstoodError(f"a setting is stored twice. {RESTART}")

    def _find(self, namespace: int | None, key: str, kind: int) -> Item | None:
        wanted = namespace, padded_key(key)
        found = [item for item in self._items() if (item.namespace, item.key) == wanted]
        if any(item.kind != kind for item in found):
            raise NotUnderstoodError(f"the setting {key} has an unexpected type")
        return found[0] if found else None

    def _index(self, namespace: str) -> int | None:
        name = self._find(_NAMES, namespace, U8)
        return name.value[0] if name else None

    def _set(self, namespace: str, key: str, value: str | None) -> None:
        index = self._index(namespace)
        if old := self._find(index, key, STRING):
            for page in self._pages():
                page.erase(old)
        if value is None:
            return
        if index is None:
            index = self._unused_index()
            self._append(Item.number(_NAMES, namespace, index))
        self._append(Item.string(index, key, value))

    def _unused_index(self) -> int:
        taken = {item.namespace or item.value[0] for item in self._items()}
        if not (free := _NAMESPACE_INDEXES - taken):
            raise NotUnderstoodError("there is no room for another namespace")
        return min(free)

    def _append(self, item: Item) -> None:
        page = self._pages()[-1]
        if page.room < item.span:
            page = self._turn_page(item.span)
        page.append(item)

    def _turn_page(self, needed: int) -> Page:
        """Start a page as the firmware does, which always keeps one blank."""
        pages = self._pages()
        fresh = Page.new(pages[-1].sequence + 1)
        spare = self._sectors.index(None)
        if self._sectors.count(None) == 1:
            emptiest = min(pages, key=lambda page: page.used)
            if emptiest.used + needed > SLOTS:
                raise NotUnderstoodError(
                    "there is no room in the settings. Make the robot forget "
                    "a Wi-Fi network, and try again"
                )
            for item in emptiest.items().values():
                fresh.append(item)
            self._sectors[self._sectors.index(emptiest)] = None
        pages[-1].close()
        self._sectors[spare] = fresh
        return fresh
