//! The frameworks that make routes of files, and the exports that they ask those files for.

/// One kind of file that a framework finds by its place.
pub(crate) struct RoutedFiles {
    /// The dependencies that show the framework, with spaces between, as in all these lists.
    pub packages: &'static str,
    /// Where in the package they are. `.` is the package's own folder.
    pub folders: &'static str,
    pub naming: RouteNaming,
    pub exports: &'static str,
    /// The build fails if such a file exports any other value.
    pub is_closed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RouteNaming {
    /// The folder is the address, and these names, without an extension, say what the file does there.
    Roles(&'static str),
    /// The path of any module or page is its address.
    Modules,
    /// Any file is served as it is, under its path.
    Assets,
    /// These names, directly in the folder.
    Only(&'static str),
}

const METHODS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS";

/// What every route of these frameworks may export, besides what its row lists.
pub(crate) const SHARED_EXPORTS: [(&str, &str); 2] = [
    (
        "next",
        "config dynamic dynamicParams fetchCache generateStaticParams maxDuration preferredRegion revalidate runtime",
    ),
    ("@sveltejs/kit", "config entries prerender trailingSlash"),
];

/// The roles of the files that wrap all routes below their folder.
pub(crate) const WRAPPING: &str = "layout template +layout +layout.server";

/// What React Router asks a route's module for, also when `lazy` loads it.
pub(crate) const ROUTE_MODULE: &str = "Component ErrorBoundary HydrateFallback Layout action clientAction clientLoader \
    clientMiddleware handle headers links loader meta middleware shouldRevalidate";

pub(crate) const REACT_ROUTER: &str = "@react-router/dev @remix-run/dev @remix-run/react";

const fn open(
    packages: &'static str,
    folders: &'static str,
    naming: RouteNaming,
    exports: &'static str,
) -> RoutedFiles {
    RoutedFiles { packages, folders, naming, exports, is_closed: false }
}

const fn closed(
    packages: &'static str,
    folders: &'static str,
    roles: &'static str,
    exports: &'static str,
) -> RoutedFiles {
    RoutedFiles { packages, folders, naming: RouteNaming::Roles(roles), exports, is_closed: true }
}

pub(crate) const ROUTED: &[RoutedFiles] = &[
    closed(
        "next",
        "app src/app",
        "page layout",
        "experimental_ppr generateMetadata generateViewport metadata viewport",
    ),
    closed("next", "app src/app", "route", METHODS),
    open(
        "next",
        "app src/app",
        RouteNaming::Roles(
            "apple-icon default error favicon forbidden global-error global-not-found icon loading manifest not-found \
             opengraph-image robots sitemap template twitter-image unauthorized",
        ),
        "alt contentType generateImageMetadata generateMetadata generateSitemaps metadata size",
    ),
    open(
        "next",
        "pages src/pages",
        RouteNaming::Modules,
        "getServerSideProps getStaticPaths getStaticProps reportWebVitals",
    ),
    open(
        "next",
        ". src",
        RouteNaming::Only("instrumentation instrumentation-client mdx-components middleware proxy"),
        "middleware onRequestError onRouterTransitionStart proxy register useMDXComponents",
    ),
    closed("@sveltejs/kit", "src/routes", "+page +page.server +layout +layout.server +error", "actions csr load ssr"),
    closed("@sveltejs/kit", "src/routes", "+server", "GET HEAD POST PUT PATCH DELETE OPTIONS fallback"),
    open("@sveltejs/kit", "src/params", RouteNaming::Modules, "match"),
    open(
        "@sveltejs/kit",
        "src",
        RouteNaming::Only("app error hooks hooks.client hooks.server instrumentation.server service-worker"),
        "handle handleError handleFetch handleValidationError init reroute transport",
    ),
    open("@sveltejs/kit", "static", RouteNaming::Assets, ""),
    open(
        "nuxt",
        "pages app/pages layouts app/layouts middleware app/middleware plugins app/plugins",
        RouteNaming::Modules,
        "",
    ),
    open("nuxt nitropack", "server/api server/routes server/middleware server/plugins", RouteNaming::Modules, ""),
    open("nuxt", ". app", RouteNaming::Only("app error"), ""),
    open(
        "astro",
        "src/pages",
        RouteNaming::Modules,
        "ALL GET HEAD POST PUT PATCH DELETE OPTIONS getStaticPaths partial prerender",
    ),
    open(
        "astro",
        "src src/actions src/middleware",
        RouteNaming::Only("content.config index middleware"),
        "collections onRequest server",
    ),
    open(REACT_ROUTER, "app/routes", RouteNaming::Modules, ROUTE_MODULE),
    open(REACT_ROUTER, "app", RouteNaming::Only("entry.client entry.server root routes"), ROUTE_MODULE),
    open("@tanstack/react-router @tanstack/solid-router", "src/routes", RouteNaming::Modules, "Route"),
    open("@angular/core astro next nuxt react-scripts vite", "public", RouteNaming::Assets, ""),
];
