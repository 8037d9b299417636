//! The files that frameworks, hosts and tools find by their names.

/// Where bundlers and hosts start when no manifest says.
pub(crate) const USUAL: [&str; 5] = ["index", "main", "src/index", "src/main", "src/cli"];
/// Parts of a file's name, between dots, by which a tool finds it or a bundler picks it for a platform.
pub(crate) const MARKS: &str =
    "config conf setup workspace stories story bench worker ios android native web server client";
pub(crate) const TOOL_FILES: [&str; 3] = ["gulpfile", "Gruntfile", "knexfile"];
/// Folders whose files a host or a tool loads one by one, when no code imports them.
pub(crate) const LOADED: [&str; 7] = ["api", "functions", "edge-functions", "lambda", "lambdas", "seeds", "seeders"];
/// Dependencies that route by the file system, and the folders and files that they load.
pub(crate) const FRAMEWORKS: [(&str, &str); 8] = [
    ("next", "pages app middleware proxy instrumentation instrumentation-client mdx-components"),
    ("nuxt nitropack", "app pages server layouts middleware plugins modules routes"),
    ("@sveltejs/kit", "routes hooks params service-worker"),
    ("astro", "pages middleware content actions"),
    (
        "@remix-run/react @react-router/dev @solidjs/start @tanstack/react-router @builder.io/qwik-city",
        "routes root entry",
    ),
    ("gatsby @docusaurus/core vitepress", "pages templates theme gatsby-node gatsby-browser gatsby-ssr sidebars"),
    ("expo expo-router ember-source egg", "app App addon"),
    ("@oclif/core convex @strapi/strapi", "commands hooks convex api config"),
];

/// The extensions of files that import as a module does, and that Regraft does not parse.
pub(crate) const UNPARSED_MODULES: &str = "coffee gjs gts marko";

/// The packages that let a template use a component of Vue with no import.
pub(crate) const AUTO_IMPORTING: &str = "nuxt unplugin-vue-components";

/// The folders whose exports Nuxt gives every file.
pub(crate) const AUTO_IMPORTED: &str = "composables utils stores server/utils shared/types shared/utils";

/// Functions that take a component and then its props.
pub(crate) const MOUNTING: &str = "createApp createSSRApp createVNode h render";

/// The props that a framework sets by itself, by the extension of the component. `+` stands for SvelteKit's routes.
pub(crate) const RESERVED_PROPS: [(&str, &str); 3] =
    [("+", "data form params"), ("svelte", "children"), ("vue", "modelValue modelModifiers")];

/// Functions that take the names of members as strings.
pub(crate) const TAKING_NAMES: &str = "HostListener emitted mapActions mapGetters mapMutations mapState \
    mapWritableState props setInput";

/// Options that list the names of members as strings.
pub(crate) const LISTING_NAMES: &str = "blacklist inputs omit outputs paths pick whitelist";

/// The methods that a framework calls by name, by the start of its packages' names.
pub(crate) const LIFECYCLES: [(&str, &str); 2] = [
    (
        "@angular/",
        "canActivate canActivateChild canDeactivate canMatch intercept ngAfterContentChecked ngAfterContentInit \
         ngAfterViewChecked ngAfterViewInit ngDoBootstrap ngDoCheck ngOnChanges ngOnDestroy ngOnInit registerOnChange \
         registerOnTouched setDisabledState transform writeValue",
    ),
    (
        "@nestjs/",
        "afterInit beforeApplicationShutdown canActivate catch configure handleConnection handleDisconnect intercept \
         onApplicationBootstrap onApplicationShutdown onModuleDestroy onModuleInit transform use",
    ),
];

/// The packages under which `"use client"` parts the browser's code from the server's.
pub(crate) const SERVER_COMPONENTS: &str = "next waku @vitejs/plugin-rsc react-server-dom-webpack";

/// The packages under which `.server` and `.client` in a file's name say where it runs.
pub(crate) const SIDED_NAMES: &str =
    "@react-router/dev @remix-run/react @sveltejs/kit astro next nuxt react svelte vue";

/// The packages that show that a bundler reads the sources, and not Node.
pub(crate) const BUNDLING: &str = "@angular/core @sveltejs/kit astro next nuxt react-scripts vue";
