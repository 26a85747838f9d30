package api

func reportRoutes() []route { return nil }
