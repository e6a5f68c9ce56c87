package effect

import "strings"

// PathShape is path with "*" for each segment that has digits, other than a version such as v2.
func PathShape(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if strings.ContainsAny(segment, "0123456789") && strings.TrimRight(segment, "0123456789.") != "v" {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}
