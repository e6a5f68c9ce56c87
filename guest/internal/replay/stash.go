package replay

import (
	"bytes"
	"iter"

	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// partSize keeps a part of a file well within the host's limit on a message.
const partSize = 256 << 10

// Stash has the host keep items on disk until [Client.Save]. It needs a host that keeps a journal.
func (cl *Client) Stash(items []*tree.Value) error {
	var lines []byte
	for _, item := range items {
		lines = append(append(lines, item.Raw()...), '\n')
	}
	for len(lines) > 0 {
		part := lines[:min(len(lines), partSize)]
		if _, err := cl.Run(abi.Command{Name: abi.CommandStash, Data: part}); err != nil {
			return err
		}
		lines, cl.stashed = lines[len(part):], cl.stashed+len(part)
	}
	return nil
}

// Format turns items into the parts of a file. It may go through them more than once.
type Format func(items iter.Seq[*tree.Value]) iter.Seq[[]byte]

// Save has the host write a new file of the stashed items, and then of the rest.
func (cl *Client) Save(format Format, rest []*tree.Value) (*abi.SavedFile, error) {
	var failure error
	items := func(yield func(*tree.Value) bool) {
		for item, err := range cl.unstash {
			if err != nil {
				failure = err
			}
			if err != nil || !yield(item) {
				return
			}
		}
		for _, item := range rest {
			if !yield(item) {
				return
			}
		}
	}
	var data []byte
	for part := range format(items) {
		for data = append(data, part...); len(data) > partSize; data = data[partSize:] {
			if _, err := cl.Run(abi.Command{Name: abi.CommandSave, Data: data[:partSize], More: true}); err != nil {
				return nil, err
			}
		}
	}
	if failure != nil {
		return nil, failure
	}
	result, err := cl.Run(abi.Command{Name: abi.CommandSave, Data: data})
	if err != nil {
		return nil, err
	}
	return result.File, nil
}

func (cl *Client) unstash(yield func(*tree.Value, error) bool) {
	var data []byte
	for offset := 0; offset < cl.stashed; {
		result, err := cl.Run(abi.Command{Name: abi.CommandUnstash, Offset: offset})
		if err == nil && len(result.Memory) == 0 {
			err = fault.New(fault.ProviderError, "download-failed", "the items could not be read back")
		}
		if err != nil {
			yield(nil, err)
			return
		}
		data, offset = append(data, result.Memory...), offset+len(result.Memory)
		end := bytes.LastIndexByte(data, '\n') + 1
		for line := range bytes.Lines(data[:end]) {
			if !yield(tree.From(line), nil) {
				return
			}
		}
		data = data[end:]
	}
}
