package main

import "github.com/spf13/cobra"

func optoutCommand(environment) *cobra.Command { return &cobra.Command{Use: "optout", Hidden: true} }
