//go:build !windows

package files

import "os"

func isBusy(error) bool { return false }

func giveWay(string) {}

func markAsFromTheWeb(*os.File) {}
