"""Bringing every part of a layout onto the plane, and judging what arrives."""

import math
from functools import cache

import numpy as np
from PIL import Image

from .align import GOOD_MISFIT, HOPELESS_MISFIT, Fit, Reference
from .formats import HEIGHT, WIDTH
from .layout import Layout, Part, Windows
from .masks import VISIBLE_CHANGE, Mask, Pixels, blur, difference, grow, mask_of
from .pictures import border_color, check_inside, cut_parts, render, shrink
from .plane import Placement, frame_idle, regions

# Another expression has other eyes and another mouth. They count only on a bare face.
TRUST_IN_FEATURES = 0.02
# In pupil distances: the middle of the face from the left pupil, and its reach.
NOSE = 0.5 + 0.15j
FACE_RADIUS = 1.15
# What an edit may show outside its windows: a share of pixels, and a mean of 255.
MAX_CHANGED_SHARE = 0.01
MAX_MEAN_DIFFERENCE = 8.0


class Stage:
    """Every part as the screen would show it."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._pictures = cut_parts(layout)
        self._reference = cache(self._new_reference)
        self._screens: dict[Part, Image.Image] = {}
        self.warnings: list[str] = []
        idle = self._pictures[layout.idle]
        self.idle = frame_idle(layout, idle.size)
        self.pupils = (
            self.idle.to_plane(layout.pupils[0]),
            self.idle.to_plane(layout.pupils[1]),
        )
        self.placements = {layout.idle: self.idle}

        faces = layout.expressions.values()
        motions = [motion for face in faces for motion in (face.eyes, face.mouths)]
        for windows in dict.fromkeys(motion.windows for motion in motions):
            for box in windows.boxes:
                check_inside(
                    windows.key, box, idle, f"the picture of {layout.idle.key}"
                )
        self._features = self._mask(*(motion.windows for motion in motions))
        color = layout.background or border_color(idle)
        self._screens[layout.idle] = render(
            *shrink(idle, self.idle), Image.new("RGB", (WIDTH, HEIGHT), color)
        )
        for face in faces:
            if face.part not in self.placements:
                self._place(face.part, layout.idle, None)
        for motion in motions:
            for shape, part in motion.parts.items():
                if part not in self.placements:
                    self._place(part, self.base_of(part), motion.windows)
                    self._judge_edit(part, motion.windows, rests=shape == motion.rest)
        apart = abs(self.pupils[1] - self.pupils[0])
        self.warnings += layout.scale_warnings(
            {part: apart * placed.scale for part, placed in self.placements.items()}
        )

    def view(self, part: Part) -> Pixels:
        """Return a part's pixels on the screen."""
        return np.asarray(self._screens[part], np.float32)

    def base_of(self, part: Part) -> Part:
        """Return the face that eyes or a mouth are an edit of."""
        return self._layout.expressions[part.base].part

    def _mask(self, *windows: Windows) -> Mask:
        return mask_of(place for each in windows for place in regions(each, self.idle))

    def _place(self, part: Part, base: Part, windows: Windows | None) -> None:
        placement = self._guess(part, base)
        picture, smaller = shrink(self._pictures[part], placement)
        if part.align:
            fit = self._fit(picture, smaller, part, base, windows)
            placement = fit.placement.enlarged(placement.scale / smaller.scale)
            smaller = fit.placement
            if fit.misfit > HOPELESS_MISFIT and not part.pupils:
                self.warnings.append(
                    f"{part.key} could not be aligned: {fit.misfit:.0%} of the outlines"
                    f" of {base.key} are not in it. Give it its own pupils"
                )
        self.placements[part] = placement
        self._screens[part] = render(picture, smaller, self._screens[base])

    def _fit(
        self,
        picture: Image.Image,
        guess: Placement,
        part: Part,
        base: Part,
        windows: Windows | None,
    ) -> Fit:
        measured = part.pupils is not None
        whole, inner = (
            self._reference(base, windows, r) for r in (math.inf, FACE_RADIUS)
        )
        fit = whole.fit(picture, guess, measured=measured)
        if inner.is_bare:
            return fit
        # The background may have changed, or stayed behind as the head moved.
        misfit = inner.misfit(picture, fit.placement)
        if max(misfit, fit.misfit) <= GOOD_MISFIT:
            return fit
        close = inner.fit(picture, guess, measured=measured)
        return (
            close
            if close.misfit < min(misfit, 2 * GOOD_MISFIT)
            else Fit(fit.placement, min(misfit, fit.misfit))
        )

    def _guess(self, part: Part, base: Part) -> Placement:
        if part.pupils:
            return Placement.through(self.pupils, part.pupils)
        placed = self.placements[base]
        if part.file == base.file:
            return placed
        # An editor may hand the same picture back at another resolution.
        ratio = self._pictures[part].height / self._pictures[base].height
        return placed.enlarged(ratio)

    def _new_reference(
        self, base: Part, windows: Windows | None, radius: float
    ) -> Reference:
        left, right = self.pupils
        nose = left + (right - left) * NOSE
        rows, columns = np.indices((HEIGHT, WIDTH))
        near = abs(columns + 1j * rows - nose) < radius * abs(right - left)
        trust = near.astype(np.float32)
        if windows is None:
            trust[grow(self._features, 2)] *= TRUST_IN_FEATURES
        else:
            trust[grow(self._mask(windows), 2)] = 0
        return Reference(*shrink(self._pictures[base], self.placements[base]), trust)

    def _judge_edit(self, part: Part, windows: Windows, *, rests: bool) -> None:
        base = self.base_of(part)
        change = difference(blur(self.view(part)), blur(self.view(base)))
        inside = self._mask(windows)
        outside = change[~grow(inside)]
        share = (outside > VISIBLE_CHANGE).mean() if outside.size else 0
        mean = outside.mean() if outside.size else 0
        if share > MAX_CHANGED_SHARE or mean > MAX_MEAN_DIFFERENCE:
            self.warnings.append(
                f"{part.key} is not an edit of {base.key}: outside {windows.key},"
                f" {share:.1%} of the pixels differ, and the mean difference is"
                f" {mean:.1f} of 255 (an edit stays within {MAX_CHANGED_SHARE:.0%} and"
                f" {MAX_MEAN_DIFFERENCE:.0f}). It may flicker. Make it by editing"
                " that picture, or widen the window"
            )
        elif not rests and change[inside].max() < VISIBLE_CHANGE:
            self.warnings.append(
                f"{part.key} looks the same as {base.key} inside {windows.key}"
                f" (the largest difference is {change[inside].max():.0f} of 255)"
            )
