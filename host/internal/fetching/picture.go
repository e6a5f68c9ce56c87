package fetching

// pictureReport is a result's picture, or why it has none.
type pictureReport struct {
	Path    string `json:"path,omitempty"`
	Width   int    `json:"width,omitzero"`
	Height  int    `json:"height,omitzero"`
	Problem string `json:"problem,omitempty"`
}
