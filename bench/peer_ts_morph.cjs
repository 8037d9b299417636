// Previews the rename of an exported variable with ts-morph: PATH and NAME.
const { Project } = require("ts-morph");

const [path, name] = process.argv.slice(2);
const project = new Project({ tsConfigFilePath: "tsconfig.json" });
project.getSourceFileOrThrow(path).getVariableDeclarationOrThrow(name).rename("renamed");
console.log(project.getSourceFiles().filter((file) => !file.isSaved()).length, "files");
