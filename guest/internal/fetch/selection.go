package fetch

import (
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// selection is the part of a JSON body that in.Select leads to. Of a body that was not read to its end,
// it gives only a value that was.
func (c *call) selection(source, end string) (*content, error) {
	if c.response.Status >= 400 { // an error has another shape, and says more than that the path is not in it
		note := "This is the whole of an error's body: select was not applied."
		return &content{text: source, facts: facts{Notes: []string{note}, Incomplete: end != abi.EndComplete}}, nil
	}
	value, whole := tree.Parse(source)
	if value == nil {
		return nil, c.notJSON()
	}
	selected := c.path.Select(value)
	isCut := !whole || end != abi.EndComplete
	switch {
	case isCut && (selected == nil || selected.IsOpen() || len(c.path) == 0):
		why := "The JSON breaks off, or has more values or levels than select reads."
		if end == abi.EndLimit {
			why = "The download was cut at maxBytes, or the maxResponseBytes setting."
		}
		return nil, fault.New(fault.TooLarge, "cut-json",
			"%.200q does not end within the part of the JSON that was read", c.in.Select).
			Fix("%s Select an earlier part such as [0:100], ask the server for less, or use find.", why)
	case selected == nil:
		return nil, fault.New(fault.InvalidArgs, "no-such-path", "the JSON has nothing at %.200q", c.in.Select).
			Fix("%s", c.path.Nearest(value))
	}
	return &content{text: selected.String()}, nil
}

func (c *call) notJSON() error {
	return fault.New(fault.InvalidArgs, "not-json",
		"select is a path into JSON, and %s did not answer with valid JSON", c.url.Origin()).
		Fix("Leave out select to see the answer, or use find. For an element's id, use section.")
}
