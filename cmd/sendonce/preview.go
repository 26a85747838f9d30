package main

import "github.com/spf13/cobra"

func previewCommand(environment) *cobra.Command { return &cobra.Command{Use: "preview", Hidden: true} }
