package browser

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// picture shoots the window and covers its secrets, here and not in the page. It measures them before and after, and
// gives a picture only if they have stayed where they were.
func (s *pageSession) picture(ctx context.Context, c abi.Command) (_ *abi.Result, err error) {
	if s.grant.Picture == nil {
		return nil, notGranted(c.Name)
	}
	if err := s.beginLook(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if _, isProblem := errors.AsType[chrome.Problem](err); isProblem {
			err = fault.New(fault.InvalidArgs, "not-in-a-window", "that is not a part of the site's own page")
		} else if chrome.IsRefusal(err) {
			err = pageMoved()
		}
	}()
	tab, secrets := s.page.tab, chrome.Secrets{Nodes: map[int]bool{}, InText: s.vault.Holds}
	for _, cover := range c.Covers {
		secrets.Nodes[cover.Node] = true
	}
	if c.Element != nil {
		s.page.locked(func() { s.page.moment = gate.Acting }) // what scrolling sends is no part of a load
		w, _, err := s.resolve(ctx, *c.Element)
		if err == nil {
			tab, err = w.Tab, w.Reveal(ctx, c.Element.Node)
		}
		if err != nil {
			return nil, err
		}
	}
	measure := func() (chrome.Screen, error) {
		frames, err := s.frames(ctx)
		if err != nil {
			return chrome.Screen{}, err
		}
		secrets.Own = slices.DeleteFunc(frames, func(f chrome.Frame) bool { return !s.owns(f) })
		return tab.Measure(ctx, secrets)
	}
	before, err := measure()
	if err != nil {
		return nil, err
	}
	shot, err := tab.Shoot(ctx)
	if err == nil {
		err = s.locate(ctx) // it may have shown a new token
	}
	if err != nil {
		return nil, err
	}
	after, err := measure()
	if err != nil {
		return nil, err
	}
	if !slices.Equal(before.Covers, after.Covers) {
		return nil, pageMoved()
	}
	covered := image.NewRGBA(shot.Bounds())
	draw.Draw(covered, covered.Rect, shot, image.Point{}, draw.Src)
	for _, cover := range after.Covers {
		draw.Draw(covered, cover, image.NewUniform(color.Gray{Y: 0x60}), image.Point{}, draw.Src)
	}
	if s.vault.Check() == nil {
		s.grant.Picture(covered, after.Zoom)
	}
	return &abi.Result{}, nil
}

func pageMoved() error {
	return fault.New(fault.ProviderError, "page-moved", "the page kept changing, so its secrets could not be covered").
		Fix("Ask again after a wait step.")
}
