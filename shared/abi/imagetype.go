package abi

import (
	"bytes"
	"slices"
)

// imageTypes count as vague, since servers often give one image format the type of another.
var imageTypes = []string{"image/png", "image/jpeg", "image/jpg", "image/gif", "image/webp", "image/tiff"}

func looksLikeImage(_ string, head []byte) bool {
	starts := func(signature string) bool { return bytes.HasPrefix(head, []byte(signature)) }
	isWebP := starts("RIFF") && bytes.HasPrefix(head[min(len(head), 8):], []byte("WEBP"))
	return isWebP || slices.ContainsFunc(
		[]string{"\x89PNG\r\n\x1a\n", "\xFF\xD8\xFF", "GIF87a", "GIF89a", "II*\x00", "MM\x00*"}, starts)
}
