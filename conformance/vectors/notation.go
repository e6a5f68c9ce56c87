package vectors

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

type object = map[string]any

// literal turns a vector's notation into the value to send.
func literal(t *testing.T, value any) any {
	switch value := value.(type) {
	case float64:
		return int64(value) // the ABI has no other numbers
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = literal(t, element)
		}
		return list
	case object:
		members := object{}
		for key, member := range value {
			switch key {
			case "$base64":
				data, err := base64.StdEncoding.DecodeString(member.(string))
				check(t, err)
				return data
			case "$utf8":
				return []byte(literal(t, member).(string))
			case "$json":
				text, err := json.Marshal(member)
				check(t, err)
				return string(text)
			}
			members[key] = literal(t, member)
		}
		return members
	}
	return value
}

// mismatches lists the places where got does not fit the pattern.
func mismatches(at string, pattern, got any) (found []string) {
	switch pattern := pattern.(type) {
	case object:
		for key, want := range pattern {
			found = append(found, memberMismatches(at, key, want, got)...)
		}
		return found
	case []any:
		if list, _ := got.([]any); len(list) == len(pattern) {
			for i := range list {
				found = append(found, mismatches(fmt.Sprintf("%s[%d]", at, i), pattern[i], list[i])...)
			}
			return found
		}
	default:
		if pattern == got {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %.1000v, want %v", at, got, pattern)}
}

func memberMismatches(at, key string, want, got any) (found []string) {
	text, isText := got.(string)
	switch key {
	case "$json":
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			return []string{fmt.Sprintf("%s is no JSON text: %v", at, err)}
		}
		return mismatches(at, want, value)
	case "$contains", "$lacks":
		for _, part := range want.([]any) {
			if !isText || strings.Contains(text, part.(string)) != (key == "$contains") {
				found = append(found, fmt.Sprintf("%s fails %s %q: %.3000v", at, key, part, got))
			}
		}
	case "$includes":
		list, _ := got.([]any)
		for _, element := range want.([]any) {
			if !slices.ContainsFunc(list, func(each any) bool { return len(mismatches(at, element, each)) == 0 }) {
				found = append(found, fmt.Sprintf("%s includes no %v: %.3000v", at, element, got))
			}
		}
	default:
		members, isObject := got.(object)
		if !isObject {
			return []string{fmt.Sprintf("%s is %v, want a map", at, got)}
		}
		return mismatches(at+"."+key, want, members[key])
	}
	return found
}
