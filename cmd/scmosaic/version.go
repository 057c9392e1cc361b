package main

import (
	"fmt"

	"github.com/scmosaic/scmosaic"
)

type versionCommand struct{}

func (*versionCommand) Help() string {
	return `Example:

	scmosaic version`
}

func (*versionCommand) Run() error {
	_, err := fmt.Println(versionLine())
	return err
}

func versionLine() string { return "scmosaic " + scmosaic.Version() }
