//go:build !windows

package files

func isBusy(error) bool { return false }

func markAsFromTheWeb(string) {}
