//! Notebooks, through `Read` and `NotebookEdit`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Project, assert_has};

/// As Jupyter writes one, with a number that a JSON library would spell another way.
const NOTEBOOK: &str = r##"{
 "cells": [
  {
   "cell_type": "markdown",
   "id": "intro",
   "metadata": {},
   "source": [
    "# Caf\u00e9"
   ]
  },
  {
   "cell_type": "code",
   "execution_count": 3,
   "id": "sum",
   "metadata": {
    "tags": []
   },
   "outputs": [{"output_type": "stream", "name": "stdout", "text": ["2\n"]}],
   "source": [
    "a = 1\n",
    "print(a + a)"
   ]
  }
 ],
 "metadata": {"rate": 1e-05},
 "nbformat": 4,
 "nbformat_minor": 5
}
"##;

async fn opened(text: &str) -> (Project, String) {
    let mut project = Project::new();
    project.put("a.ipynb", text);
    let shown = project.ok("Read", json!({"file_path": "a.ipynb"})).await;
    (project, shown)
}

async fn edit(project: &mut Project, mut input: Value) -> (String, String) {
    input["notebook_path"] = "a.ipynb".into();
    let said = project.call("NotebookEdit", input).await.text;
    (said, String::from_utf8(project.get("a.ipynb")).unwrap())
}

fn forms() -> [String; 4] {
    let compact = NOTEBOOK.parse::<Value>().unwrap().to_string();
    let wide = format!("{:#}", NOTEBOOK.parse::<Value>().unwrap());
    [NOTEBOOK.into(), format!("\u{feff}{}", NOTEBOOK.replace('\n', "\r\n")), compact, wide]
}

#[tokio::test]
async fn cells_are_shown_with_their_ids_and_outputs_however_the_file_is_written() {
    for form in forms() {
        let expected = "[Cell intro, markdown]\n# Café\n[Cell sum, code]\na = 1\nprint(a + a)\n\
            [Output]\n2\n[A notebook of 2 cells. NotebookEdit changes them.]";
        assert_eq!(opened(&form).await.1, expected);
    }
    let first =
        opened(NOTEBOOK).await.0.ok("Read", json!({"file_path": "a.ipynb", "limit": 1})).await;
    assert_has(&first, "# Café\n[Cells 1-1 of 2. Continue with offset 2.]");
}

#[tokio::test]
async fn a_plot_is_an_image_and_a_long_output_keeps_its_ends() {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(3, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let outputs = json!([
        {"data": {"image/png": BASE64_STANDARD.encode(png.get_ref()) + "\n", "text/plain": "<Figure>"}},
        {"text": "row\n".repeat(9000)},
        {"ename": "KeyError", "evalue": "'x'", "traceback": ["\u{1b}[0;31mline 1\u{1b}[0m"]},
    ]);
    let mut project = Project::new();
    project.put(
        "a.IPYNB",
        json!({"cells": [{"cell_type": "code", "source": "f()", "outputs": outputs}]}).to_string(),
    );
    let outcome = project.call("Read", json!({"file_path": "a.IPYNB"})).await;
    assert_eq!((outcome.images[0].width, outcome.text.len() < 3000), (3, true));
    assert_has(&outcome.text, "[Cell cell-0, code]\nf()\n[Output]\n[Image 1]\nrow");
    assert_has(&outcome.text, "KeyError: 'x'\nline 1\n");
}

#[tokio::test]
async fn a_replacement_clears_the_outputs_and_touches_nothing_else() {
    let (mut project, _) = opened(NOTEBOOK).await;
    let (_, text) =
        edit(&mut project, json!({"cell_id": "sum", "new_source": "a = 2\r\nprint(a + a)"})).await;
    let outputs = NOTEBOOK.lines().find(|line| line.contains("outputs")).unwrap();
    let expected = NOTEBOOK.replace("a = 1", "a = 2").replace(": 3,", ": null,");
    assert_eq!(text, expected.replace(outputs, r#"   "outputs": [],"#));

    let input = json!({"cell_id": "sum", "new_source": "", "cell_type": "Markdown"});
    let cell = edit(&mut project, input).await.1.parse::<Value>().unwrap()["cells"][1].take();
    assert_eq!(
        cell,
        json!({"cell_type": "markdown", "id": "sum", "metadata": {"tags": []}, "source": []})
    );
}

#[tokio::test]
async fn deleting_an_inserted_cell_gives_back_the_same_bytes() {
    for form in forms() {
        let (mut project, _) = opened(&form).await;
        for (after, at) in [(None, 0), (Some("intro"), 1), (Some("sum"), 2)] {
            let input = json!({"edit_mode": "insert", "cell_id": after, "new_source": "x\ny"});
            let (said, text) = edit(&mut project, input).await;
            assert_eq!(
                text.contains("\r\n"),
                !text.replace("\r\n", "").contains('\n') && form.contains('\r')
            );
            let cell =
                text.trim_start_matches('\u{feff}').parse::<Value>().unwrap()["cells"][at].take();
            assert_eq!((&cell["source"], &cell["outputs"]), (&json!(["x\n", "y"]), &json!([])));
            assert_has(&said, cell["id"].as_str().unwrap());
            assert_eq!(
                edit(&mut project, json!({"edit_mode": "delete", "cell_id": cell["id"]})).await.1,
                form
            );
        }
    }
}

#[tokio::test]
async fn a_notebook_can_be_made_and_an_old_one_gets_no_ids() {
    let insert = json!({"edit_mode": "insert", "new_source": "x", "cell_type": "raw"});
    let (_, text) = edit(&mut Project::new(), insert.clone()).await;
    assert!(
        text.starts_with("{\n \"cells\": [\n  {\n   \"cell_type\": \"raw\",\n   \"id\""),
        "{text}"
    );
    let (mut project, _) = opened(r#"{"cells": [], "nbformat": 4, "nbformat_minor": 2}"#).await;
    let (said, text) = edit(&mut project, insert).await;
    assert!(said.contains("cell-0") && !text.contains("\"id\""), "{said} {text}");
}

#[tokio::test]
async fn a_mistake_changes_nothing() {
    let (mut project, _) = opened(NOTEBOOK).await;
    let (said, _) = edit(&mut project, json!({"cell_id": "1", "new_source": ""})).await;
    assert_has(&said, "no cell `1`. Its cells: intro, sum.");
    let input = json!({"file_path": "a.ipynb", "old_string": "a = 1", "new_string": "a = \"1\""});
    assert_has(&project.error("Edit", input).await, "Use NotebookEdit");
    assert_eq!(project.get("a.ipynb"), NOTEBOOK.as_bytes());
    project.put("a.ipynb", NOTEBOOK.replace("intro", "first"));
    let (said, _) = edit(&mut project, json!({"cell_id": "sum", "edit_mode": "delete"})).await;
    assert_has(&said, "has changed since you last read it");
    assert_has(&opened("<<<<<<< HEAD\n").await.1, "1→<<<<<<< HEAD\n[Shown as text");
}
