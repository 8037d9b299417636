const conditions = ["@zod/source", "default"];

export default {
  resolve: { conditions },
  ssr: { resolve: { conditions, externalConditions: conditions } },
  test: {
    include: ["src/**/*.test.ts"],
    // The files share one process, for speed. What is left out needs a process of its own, or takes minutes.
    exclude: ["**/tests/locales/**", "**/prototypes.test.ts"],
    testNamePattern: /^(?!.*(redos checker|mutual recursion with meta|no locale by default))/,
    setupFiles: ["./reset.mjs"],
    isolate: false,
    pool: "threads",
    maxWorkers: 1,
    minWorkers: 1,
  },
};
