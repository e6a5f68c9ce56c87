package fetching

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"airlock/host/internal/call"
	"airlock/host/internal/files"
	"airlock/host/internal/picture"
	"airlock/hostfuncs/audit"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// pictureReport is a result's picture, or why it has none.
type pictureReport struct {
	Path    string `json:"path,omitempty"`
	Width   int    `json:"width,omitzero"`
	Height  int    `json:"height,omitzero"`
	Problem string `json:"problem,omitempty"`
}

// pictureLineBytes is the room that a result's text leaves for the line on its picture.
const pictureLineBytes = 500

// converter returns a fetch's converter. If the call asks for a picture, that goes to drawn, and never to the guest.
func (f *Fetcher) converter(
	c *call.Call, arguments Arguments, drawn **abi.Pixels,
) func(context.Context, abi.ConvertInput, []byte) (*abi.Converted, error) {
	return func(ctx context.Context, in abi.ConvertInput, document []byte) (*abi.Converted, error) {
		out, err := f.runner.Convert(ctx, c, abi.ModuleInput{ConvertInput: in, Picture: arguments.Picture}, document)
		if err != nil {
			return nil, err
		}
		*drawn = out.Picture
		return &out.Converted, nil
	}
}

// addPicture adds a page's picture to a result, and saves it for a caller that takes no images.
func (f *Fetcher) addPicture(c *call.Call, page *fetched, result *call.Result) (*pictureReport, error) {
	drawn := page.picture
	if drawn == nil {
		const problem = "the answer is no PDF, and no PNG, JPEG, GIF, WebP or TIFF image"
		result.Text += "\n\nNo picture: " + problem + "."
		return &pictureReport{Problem: problem}, nil
	}
	target, err := weburl.Parse(c.Target)
	if err == nil {
		err = c.Trail.Allow("store", "picture", audit.Target(target), "download-folder")
	}
	if err == nil {
		result.Picture, err = picture.Encode(drawn)
	}
	if err != nil {
		return nil, err
	}
	what := "the image"
	if page.TotalPages > 0 {
		what = fmt.Sprint("page ", drawn.Page)
	}
	report := &pictureReport{Width: drawn.Width, Height: drawn.Height}
	name, limit := time.Now().Format(picture.NameLayout), int64(f.settings.MaxFileBytes)
	saved, err := files.Download(f.settings.DownloadDir, name, bytes.NewReader(result.Picture), limit)
	if err != nil { // a caller that takes images still gets it
		report.Problem = fmt.Sprintf("it was not saved in downloadDir: %v", err)
	}
	report.Path = saved.Path
	where := report.Path + report.Problem
	result.Text += fmt.Sprintf("\n\nPicture of %s, %d×%d: %s", what, drawn.Width, drawn.Height, where)
	return report, nil
}
