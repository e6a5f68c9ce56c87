package browsing

import (
	"bytes"
	"image"
	"math"
	"time"

	"airlock/host/internal/picture"
	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// camera holds a call's picture. Only the caller gets its pixels.
type camera struct {
	// window is the latest shot, with its secrets covered, and file the picture that the guest has kept.
	window *image.RGBA
	zoom   float64
	file   []byte
}

func (c *camera) take(window *image.RGBA, zoom float64) { c.window, c.zoom = window, zoom }

// keepPicture finishes the call's one picture, and saves it for a caller that takes no images.
func (s *socket) keepPicture(command abi.Command) (*abi.Result, error) {
	c, site := &s.camera, s.home.grant.Site.Origin
	if c.window == nil || c.file != nil {
		return nil, s.call.Trail.Refuse("store", "picture", site,
			hostfuncs.Violation("not-granted", "no picture was taken, or it has been kept"))
	}
	shown := c.window.Rect
	if command.Area != nil {
		shown = shown.Intersect(picture.Rectangle(*command.Area))
	}
	if shown.Empty() {
		return nil, fault.New(fault.InvalidArgs, "outside-window", "that element lies outside the window").
			Fix("Ask for the picture of the page.")
	}
	if err := s.call.Trail.Allow("store", "picture", site, "download-folder"); err != nil {
		return nil, err
	}
	file, err := picture.Finish(c.window, shown, command.Marks)
	if err != nil {
		return nil, err
	}
	saved, err := s.driver.saveDownload(time.Now().Format("picture-20060102-150405.png"), bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	c.file = file
	return &abi.Result{
		File: &abi.SavedFile{Path: saved.Path}, Zoom: int(math.Round(100 * c.zoom)),
		Area: &abi.Area{X: shown.Min.X, Y: shown.Min.Y, Width: shown.Dx(), Height: shown.Dy()},
	}, nil
}
